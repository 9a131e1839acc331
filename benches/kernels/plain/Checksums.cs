// Shifts, masks and remainders over bytes, with a static table.
using System;

static class Checksums
{
    static readonly uint[] Table = new uint[256];

    static uint Crc(byte[] data)
    {
        uint crc = 0xFFFFFFFF;
        foreach (byte value in data) crc = Table[(crc ^ value) & 0xFF] ^ (crc >> 8);
        return ~crc;
    }

    static uint Adler(byte[] data)
    {
        uint low = 1, high = 0;
        for (int i = 0; i < data.Length; i++)
        {
            low = (low + data[i]) % 65521;
            high = (high + low) % 65521;
        }
        return high << 16 | low;
    }

    static void Main(string[] args)
    {
        for (uint i = 0; i < 256; i++)
        {
            uint entry = i;
            for (int bit = 0; bit < 8; bit++) entry = (entry & 1) != 0 ? 0xEDB88320 ^ (entry >> 1) : entry >> 1;
            Table[i] = entry;
        }
        var data = new byte[50000];
        ulong state = 88172645463325252;
        uint sum = 0;
        for (int round = int.Parse(args[0]) * 12; round > 0; round--)
        {
            for (int i = 0; i < data.Length; i++)
            {
                state ^= state << 13;
                state ^= state >> 7;
                state ^= state << 17;
                data[i] = (byte)state;
            }
            sum += Crc(data) + Adler(data);
        }
        Console.WriteLine(sum);
    }
}

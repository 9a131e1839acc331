// Numbers as bits and bytes.
using System.Runtime.InteropServices;

namespace System
{
    public static unsafe class BitConverter
    {
        public static readonly bool IsLittleEndian = true;
        public static long DoubleToInt64Bits(double value) => *(long*)&value;
        public static ulong DoubleToUInt64Bits(double value) => *(ulong*)&value;
        public static double Int64BitsToDouble(long value) => *(double*)&value;
        public static double UInt64BitsToDouble(ulong value) => *(double*)&value;
        public static int SingleToInt32Bits(float value) => *(int*)&value;
        public static uint SingleToUInt32Bits(float value) => *(uint*)&value;
        public static float Int32BitsToSingle(int value) => *(float*)&value;
        public static float UInt32BitsToSingle(uint value) => *(float*)&value;
        public static short HalfToInt16Bits(Half value) => (short)value._value;
        public static ushort HalfToUInt16Bits(Half value) => value._value;
        public static Half Int16BitsToHalf(short value) => new((ushort)value);
        public static Half UInt16BitsToHalf(ushort value) => new(value);
        public static string ToString(byte[] value, int startIndex) => ToString(value[startIndex..]);
        public static string ToString(byte[] value, int startIndex, int length) => ToString(value.AsSpan(startIndex, length).ToArray());
        public static string ToString(byte[] value) => string.Join('-', Array.ConvertAll(value, part => part.ToString("X2")));

        public static byte[] GetBytes(bool value) => new Span<byte>(&value, sizeof(bool)).ToArray();
        public static byte[] GetBytes(char value) => new Span<byte>(&value, sizeof(char)).ToArray();
        public static byte[] GetBytes(Half value) => new Span<byte>(&value, sizeof(Half)).ToArray();
        public static byte[] GetBytes(short value) => new Span<byte>(&value, sizeof(short)).ToArray();
        public static byte[] GetBytes(ushort value) => new Span<byte>(&value, sizeof(ushort)).ToArray();
        public static byte[] GetBytes(int value) => new Span<byte>(&value, sizeof(int)).ToArray();
        public static byte[] GetBytes(uint value) => new Span<byte>(&value, sizeof(uint)).ToArray();
        public static byte[] GetBytes(long value) => new Span<byte>(&value, sizeof(long)).ToArray();
        public static byte[] GetBytes(ulong value) => new Span<byte>(&value, sizeof(ulong)).ToArray();
        public static byte[] GetBytes(float value) => new Span<byte>(&value, sizeof(float)).ToArray();
        public static byte[] GetBytes(double value) => new Span<byte>(&value, sizeof(double)).ToArray();

        public static bool TryWriteBytes(Span<byte> destination, short value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, ushort value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, int value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, uint value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, long value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, ulong value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, float value) => MemoryMarshal.TryWrite(destination, value);
        public static bool TryWriteBytes(Span<byte> destination, double value) => MemoryMarshal.TryWrite(destination, value);

        public static bool ToBoolean(ReadOnlySpan<byte> value) => value[0] != 0;
        public static bool ToBoolean(byte[] value, int startIndex) => ToBoolean(value.AsSpan(startIndex));
        public static char ToChar(ReadOnlySpan<byte> value) => MemoryMarshal.Read<char>(value);
        public static char ToChar(byte[] value, int startIndex) => ToChar(value.AsSpan(startIndex));
        public static Half ToHalf(ReadOnlySpan<byte> value) => MemoryMarshal.Read<Half>(value);
        public static Half ToHalf(byte[] value, int startIndex) => ToHalf(value.AsSpan(startIndex));
        public static short ToInt16(ReadOnlySpan<byte> value) => MemoryMarshal.Read<short>(value);
        public static short ToInt16(byte[] value, int startIndex) => ToInt16(value.AsSpan(startIndex));
        public static ushort ToUInt16(ReadOnlySpan<byte> value) => MemoryMarshal.Read<ushort>(value);
        public static ushort ToUInt16(byte[] value, int startIndex) => ToUInt16(value.AsSpan(startIndex));
        public static int ToInt32(ReadOnlySpan<byte> value) => MemoryMarshal.Read<int>(value);
        public static int ToInt32(byte[] value, int startIndex) => ToInt32(value.AsSpan(startIndex));
        public static uint ToUInt32(ReadOnlySpan<byte> value) => MemoryMarshal.Read<uint>(value);
        public static uint ToUInt32(byte[] value, int startIndex) => ToUInt32(value.AsSpan(startIndex));
        public static long ToInt64(ReadOnlySpan<byte> value) => MemoryMarshal.Read<long>(value);
        public static long ToInt64(byte[] value, int startIndex) => ToInt64(value.AsSpan(startIndex));
        public static ulong ToUInt64(ReadOnlySpan<byte> value) => MemoryMarshal.Read<ulong>(value);
        public static ulong ToUInt64(byte[] value, int startIndex) => ToUInt64(value.AsSpan(startIndex));
        public static float ToSingle(ReadOnlySpan<byte> value) => MemoryMarshal.Read<float>(value);
        public static float ToSingle(byte[] value, int startIndex) => ToSingle(value.AsSpan(startIndex));
        public static double ToDouble(ReadOnlySpan<byte> value) => MemoryMarshal.Read<double>(value);
        public static double ToDouble(byte[] value, int startIndex) => ToDouble(value.AsSpan(startIndex));
    }
}

namespace System.Numerics
{
    public static class BitOperations
    {
        public static int PopCount(ulong value)
        {
            value -= value >> 1 & 0x5555555555555555;
            value = (value & 0x3333333333333333) + (value >> 2 & 0x3333333333333333);
            return (int)((value + (value >> 4) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
        }

        public static int LeadingZeroCount(ulong value)
        {
            for (int shift = 1; shift < 64; shift *= 2) value |= value >> shift;
            return PopCount(~value);
        }

        public static int PopCount(uint value) => PopCount((ulong)value);
        public static int LeadingZeroCount(uint value) => LeadingZeroCount((ulong)value) - 32;
        public static int TrailingZeroCount(ulong value) => PopCount(~value & value - 1);
        public static int TrailingZeroCount(uint value) => PopCount(~value & value - 1);
        public static int TrailingZeroCount(long value) => TrailingZeroCount((ulong)value);
        public static int TrailingZeroCount(int value) => TrailingZeroCount((uint)value);
        public static int PopCount(nuint value) => PopCount((ulong)value);
        public static int LeadingZeroCount(nuint value) => LeadingZeroCount((ulong)value);
        public static int TrailingZeroCount(nuint value) => TrailingZeroCount((ulong)value);
        public static int TrailingZeroCount(nint value) => TrailingZeroCount((ulong)value);
        public static int Log2(nuint value) => Log2((ulong)value);
        public static int Log2(ulong value) => 63 - LeadingZeroCount(value | 1);
        public static int Log2(uint value) => Log2((ulong)value);
        public static bool IsPow2(ulong value) => value != 0 && (value & value - 1) == 0;
        public static bool IsPow2(uint value) => IsPow2((ulong)value);
        public static bool IsPow2(long value) => value > 0 && IsPow2((ulong)value);
        public static bool IsPow2(int value) => IsPow2((long)value);
        public static ulong RoundUpToPowerOf2(ulong value) => value <= 1 ? value : 2UL << Log2(value - 1);
        public static uint RoundUpToPowerOf2(uint value) => (uint)RoundUpToPowerOf2((ulong)value);
        public static uint RotateLeft(uint value, int offset) => value << offset | value >> 32 - offset;
        public static ulong RotateLeft(ulong value, int offset) => value << offset | value >> 64 - offset;
        public static uint RotateRight(uint value, int offset) => value >> offset | value << 32 - offset;
        public static ulong RotateRight(ulong value, int offset) => value >> offset | value << 64 - offset;
    }
}

namespace System.Buffers
{
    public enum OperationStatus { Done, DestinationTooSmall, NeedMoreData, InvalidData }
}

namespace System.Buffers.Binary
{
    public static class BinaryPrimitives
    {
        public static byte ReverseEndianness(byte value) => value;
        public static ushort ReverseEndianness(ushort value) => (ushort)(value << 8 | value >> 8);
        public static uint ReverseEndianness(uint value) => (uint)ReverseEndianness((ushort)value) << 16 | ReverseEndianness((ushort)(value >> 16));
        public static ulong ReverseEndianness(ulong value) => (ulong)ReverseEndianness((uint)value) << 32 | ReverseEndianness((uint)(value >> 32));
        public static short ReverseEndianness(short value) => (short)ReverseEndianness((ushort)value);
        public static int ReverseEndianness(int value) => (int)ReverseEndianness((uint)value);
        public static long ReverseEndianness(long value) => (long)ReverseEndianness((ulong)value);

        public static short ReadInt16LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<short>(source);
        public static short ReadInt16BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<short>(source));
        public static void WriteInt16LittleEndian(Span<byte> destination, short value) => MemoryMarshal.Write(destination, value);
        public static void WriteInt16BigEndian(Span<byte> destination, short value) => MemoryMarshal.Write(destination, ReverseEndianness(value));

        public static ushort ReadUInt16LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<ushort>(source);
        public static ushort ReadUInt16BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<ushort>(source));
        public static void WriteUInt16LittleEndian(Span<byte> destination, ushort value) => MemoryMarshal.Write(destination, value);
        public static void WriteUInt16BigEndian(Span<byte> destination, ushort value) => MemoryMarshal.Write(destination, ReverseEndianness(value));

        public static int ReadInt32LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<int>(source);
        public static int ReadInt32BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<int>(source));
        public static void WriteInt32LittleEndian(Span<byte> destination, int value) => MemoryMarshal.Write(destination, value);
        public static void WriteInt32BigEndian(Span<byte> destination, int value) => MemoryMarshal.Write(destination, ReverseEndianness(value));

        public static uint ReadUInt32LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<uint>(source);
        public static uint ReadUInt32BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<uint>(source));
        public static void WriteUInt32LittleEndian(Span<byte> destination, uint value) => MemoryMarshal.Write(destination, value);
        public static void WriteUInt32BigEndian(Span<byte> destination, uint value) => MemoryMarshal.Write(destination, ReverseEndianness(value));

        public static long ReadInt64LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<long>(source);
        public static long ReadInt64BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<long>(source));
        public static void WriteInt64LittleEndian(Span<byte> destination, long value) => MemoryMarshal.Write(destination, value);
        public static void WriteInt64BigEndian(Span<byte> destination, long value) => MemoryMarshal.Write(destination, ReverseEndianness(value));

        public static ulong ReadUInt64LittleEndian(ReadOnlySpan<byte> source) => MemoryMarshal.Read<ulong>(source);
        public static ulong ReadUInt64BigEndian(ReadOnlySpan<byte> source) => ReverseEndianness(MemoryMarshal.Read<ulong>(source));
        public static void WriteUInt64LittleEndian(Span<byte> destination, ulong value) => MemoryMarshal.Write(destination, value);
        public static void WriteUInt64BigEndian(Span<byte> destination, ulong value) => MemoryMarshal.Write(destination, ReverseEndianness(value));
    }
}

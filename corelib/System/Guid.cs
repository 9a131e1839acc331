using System.Runtime.InteropServices;

namespace System;

public readonly struct Guid : IComparable, IComparable<Guid>, IEquatable<Guid>, IFormattable
{
    public static readonly Guid Empty;

    readonly int _a;
    readonly short _b, _c;
    readonly byte _d, _e, _f, _g, _h, _i, _j, _k;

    public Guid(byte[] b) : this(new ReadOnlySpan<byte>(b ?? throw new ArgumentNullException(nameof(b)))) { }
    public Guid(ReadOnlySpan<byte> b) : this(b, bigEndian: false) { }
    public Guid(string g) => this = Parse(g);
    public Guid(int a, short b, short c, byte[] d) : this(a, b, c, d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7]) { }
    public Guid(uint a, ushort b, ushort c, byte d, byte e, byte f, byte g, byte h, byte i, byte j, byte k) : this((int)a, (short)b, (short)c, d, e, f, g, h, i, j, k) { }

    public Guid(int a, short b, short c, byte d, byte e, byte f, byte g, byte h, byte i, byte j, byte k) =>
        (_a, _b, _c, _d, _e, _f, _g, _h, _i, _j, _k) = (a, b, c, d, e, f, g, h, i, j, k);

    public Guid(ReadOnlySpan<byte> b, bool bigEndian)
    {
        if (b.Length != 16) throw new ArgumentException("Byte array for Guid must be exactly 16 bytes long.", nameof(b));
        this = MemoryMarshal.Read<Guid>(Ordered(b.ToArray(), bigEndian));
    }

    /// Only the first three fields have a byte order.
    static byte[] Ordered(byte[] bytes, bool bigEndian)
    {
        if (!bigEndian) return bytes;
        bytes.AsSpan(0, 4).Reverse();
        bytes.AsSpan(4, 2).Reverse();
        bytes.AsSpan(6, 2).Reverse();
        return bytes;
    }

    /// Version 4, though not from a source that is fit for secrets.
    public static Guid NewGuid()
    {
        var bytes = new byte[16];
        for (int i = 0; i < bytes.Length; i += 8) MemoryMarshal.Write(bytes.AsSpan(i), RandomBits());
        bytes[6] = (byte)(bytes[6] & 0x0F | 0x40);
        bytes[8] = (byte)(bytes[8] & 0x3F | 0x80);
        return new Guid(bytes, bigEndian: true);
    }

    [MethodImpl(InternalCall)] static extern long RandomBits();

    public int Version => (ushort)_c >> 12;
    public int Variant => _d >> 4;
    public byte[] ToByteArray() => MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpan(in this, 1)).ToArray();
    public byte[] ToByteArray(bool bigEndian) => Ordered(ToByteArray(), bigEndian);
    public bool TryWriteBytes(Span<byte> destination) => ToByteArray().AsSpan().TryCopyTo(destination);

    public static Guid Parse(string input) => Parse((input ?? throw new ArgumentNullException(nameof(input))).AsSpan());
    public static Guid Parse(ReadOnlySpan<char> input) => TryParse(input, out Guid result) ? result : throw new FormatException("Unrecognized Guid format.");
    public static Guid ParseExact(string input, string format) => TryParseExact(input, format, out Guid result) ? result : throw new FormatException("Unrecognized Guid format.");
    public static bool TryParse(string input, out Guid result) => TryParse(input.AsSpan(), out result);

    public static bool TryParse(ReadOnlySpan<char> input, out Guid result)
    {
        result = default;
        foreach (char format in "DNBPX")
            if (TryParseExact(new string(input), format.ToString(), out result)) return true;
        return false;
    }

    /// Takes the digits, and then checks all else by printing them again.
    public static bool TryParseExact(string input, string format, out Guid result)
    {
        result = default;
        string text = input?.Trim().ToLower() ?? "";
        char[] digits = Array.FindAll(text.Replace("0x", "").ToCharArray(), char.IsAsciiHexDigit);
        if (digits.Length != 32) return false;
        var parsed = new Guid(Convert.FromHexString(digits), bigEndian: true);
        if (parsed.ToString(format) != text) return false;
        result = parsed;
        return true;
    }

    public override string ToString() => ToString(null);
    public string ToString(string format, IFormatProvider provider) => ToString(format);

    public string ToString(string format)
    {
        string n = Convert.ToHexStringLower(ToByteArray(bigEndian: true));
        return format?.ToUpper() switch
        {
            null or "" or "D" => $"{n[..8]}-{n[8..12]}-{n[12..16]}-{n[16..20]}-{n[20..]}",
            "N" => n,
            "B" => "{" + ToString() + "}",
            "P" => "(" + ToString() + ")",
            "X" => $"{{0x{_a:x8},0x{_b:x4},0x{_c:x4},{{{string.Join(',', Array.ConvertAll(ToByteArray()[8..], part => $"0x{part:x2}"))}}}}}",
            _ => throw new FormatException("Format string can be only \"D\", \"d\", \"N\", \"n\", \"P\", \"p\", \"B\", \"b\", \"X\" or \"x\"."),
        };
    }

    int Word(int index) => Unsafe.Add(ref Unsafe.AsRef(in _a), index);
    public override int GetHashCode() => Word(0) ^ Word(1) ^ Word(2) ^ Word(3);
    public bool Equals(Guid g) => Word(0) == g.Word(0) && Word(1) == g.Word(1) && Word(2) == g.Word(2) && Word(3) == g.Word(3);
    public override bool Equals(object o) => o is Guid other && Equals(other);
    public int CompareTo(Guid value) => Math.Sign(string.CompareOrdinal(ToString("N"), value.ToString("N")));
    public int CompareTo(object value) => Number.Compare(this, value);
    public static bool operator ==(Guid a, Guid b) => a.Equals(b);
    public static bool operator !=(Guid a, Guid b) => !a.Equals(b);
    public static bool operator <(Guid left, Guid right) => left.CompareTo(right) < 0;
    public static bool operator >(Guid left, Guid right) => left.CompareTo(right) > 0;
    public static bool operator <=(Guid left, Guid right) => left.CompareTo(right) <= 0;
    public static bool operator >=(Guid left, Guid right) => left.CompareTo(right) >= 0;
}

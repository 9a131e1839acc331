// The integer types. Each is a thin face over Number.
namespace System;

public readonly partial struct SByte : IComparable, IConvertible, IComparable<sbyte>, IEquatable<sbyte>, IFormattable
{
    readonly sbyte m_value;
    public const sbyte MinValue = -128, MaxValue = 127;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatSigned(m_value, format, 8);
    public static sbyte Parse(string s) => (sbyte)Number.Parse(s, MinValue, (ulong)MaxValue, "a signed byte");
    public static bool TryParse(string s, out sbyte result) => Number.TryParse(s, MinValue, (ulong)MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.SByte;
    public override int GetHashCode() => m_value;
    public override bool Equals(object obj) => obj is sbyte other && m_value == other;
    public bool Equals(sbyte obj) => m_value == obj;
    public int CompareTo(sbyte value) => m_value - value;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct Byte : IComparable, IConvertible, IComparable<byte>, IEquatable<byte>, IFormattable
{
    readonly byte m_value;
    public const byte MinValue = 0, MaxValue = 255;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatUnsigned(m_value, format);
    public static byte Parse(string s) => (byte)Number.Parse(s, MinValue, MaxValue, "an unsigned byte");
    public static bool TryParse(string s, out byte result) => Number.TryParse(s, MinValue, MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.Byte;
    public override int GetHashCode() => m_value;
    public override bool Equals(object obj) => obj is byte other && m_value == other;
    public bool Equals(byte obj) => m_value == obj;
    public int CompareTo(byte value) => m_value - value;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct Int16 : IComparable, IConvertible, IComparable<short>, IEquatable<short>, IFormattable
{
    readonly short m_value;
    public const short MinValue = -32768, MaxValue = 32767;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatSigned(m_value, format, 16);
    public static short Parse(string s) => (short)Number.Parse(s, MinValue, (ulong)MaxValue, "an Int16");
    public static bool TryParse(string s, out short result) => Number.TryParse(s, MinValue, (ulong)MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.Int16;
    public override int GetHashCode() => m_value;
    public override bool Equals(object obj) => obj is short other && m_value == other;
    public bool Equals(short obj) => m_value == obj;
    public int CompareTo(short value) => m_value - value;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct UInt16 : IComparable, IConvertible, IComparable<ushort>, IEquatable<ushort>, IFormattable
{
    readonly ushort m_value;
    public const ushort MinValue = 0, MaxValue = 65535;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatUnsigned(m_value, format);
    public static ushort Parse(string s) => (ushort)Number.Parse(s, MinValue, MaxValue, "a UInt16");
    public static bool TryParse(string s, out ushort result) => Number.TryParse(s, MinValue, MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.UInt16;
    public override int GetHashCode() => m_value;
    public override bool Equals(object obj) => obj is ushort other && m_value == other;
    public bool Equals(ushort obj) => m_value == obj;
    public int CompareTo(ushort value) => m_value - value;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct Int32 : IComparable, IConvertible, IComparable<int>, IEquatable<int>, IFormattable
{
    readonly int m_value;
    public const int MinValue = -2147483648, MaxValue = 2147483647;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatSigned(m_value, format, 32);
    public static int Parse(string s) => (int)Number.Parse(s, MinValue, (ulong)MaxValue, "an Int32");
    public static bool TryParse(string s, out int result) => Number.TryParse(s, MinValue, (ulong)MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.Int32;
    public override int GetHashCode() => m_value;
    public override bool Equals(object obj) => obj is int other && m_value == other;
    public bool Equals(int obj) => m_value == obj;
    public int CompareTo(int value) => m_value < value ? -1 : m_value > value ? 1 : 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct UInt32 : IComparable, IConvertible, IComparable<uint>, IEquatable<uint>, IFormattable
{
    readonly uint m_value;
    public const uint MinValue = 0, MaxValue = 4294967295;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatUnsigned(m_value, format);
    public static uint Parse(string s) => (uint)Number.Parse(s, MinValue, MaxValue, "a UInt32");
    public static bool TryParse(string s, out uint result) => Number.TryParse(s, MinValue, MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.UInt32;
    public override int GetHashCode() => (int)m_value;
    public override bool Equals(object obj) => obj is uint other && m_value == other;
    public bool Equals(uint obj) => m_value == obj;
    public int CompareTo(uint value) => m_value < value ? -1 : m_value > value ? 1 : 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct Int64 : IComparable, IConvertible, IComparable<long>, IEquatable<long>, IFormattable
{
    readonly long m_value;
    public const long MinValue = -9223372036854775808, MaxValue = 9223372036854775807;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatSigned(m_value, format, 64);
    public static long Parse(string s) => (long)Number.Parse(s, MinValue, (ulong)MaxValue, "an Int64");
    public static bool TryParse(string s, out long result) => Number.TryParse(s, MinValue, (ulong)MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.Int64;
    public override int GetHashCode() => (int)m_value ^ (int)(m_value >> 32);
    public override bool Equals(object obj) => obj is long other && m_value == other;
    public bool Equals(long obj) => m_value == obj;
    public int CompareTo(long value) => m_value < value ? -1 : m_value > value ? 1 : 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly partial struct UInt64 : IComparable, IConvertible, IComparable<ulong>, IEquatable<ulong>, IFormattable
{
    readonly ulong m_value;
    public const ulong MinValue = 0, MaxValue = 18446744073709551615;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatUnsigned(m_value, format);
    public static ulong Parse(string s) => (ulong)Number.Parse(s, 0, MaxValue, "a UInt64");
    public static bool TryParse(string s, out ulong result) => Number.TryParse(s, 0, MaxValue, out result);
    public TypeCode GetTypeCode() => TypeCode.UInt64;
    public override int GetHashCode() => (int)m_value ^ (int)(m_value >> 32);
    public override bool Equals(object obj) => obj is ulong other && m_value == other;
    public bool Equals(ulong obj) => m_value == obj;
    public int CompareTo(ulong value) => m_value < value ? -1 : m_value > value ? 1 : 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);
}

public readonly unsafe struct IntPtr : IComparable<nint>, IEquatable<nint>, IFormattable
{
    readonly nint _value;
    public static readonly nint Zero;
    public static int Size => 8;
    public static nint MinValue => unchecked((nint)long.MinValue);
    public static nint MaxValue => unchecked((nint)long.MaxValue);

    public IntPtr(int value) => _value = value;
    public IntPtr(long value) => _value = (nint)value;
    public IntPtr(void* value) => _value = (nint)value;
    public int ToInt32() => checked((int)_value);
    public long ToInt64() => _value;
    public void* ToPointer() => (void*)_value;

    public override string ToString() => ToInt64().ToString();
    public string ToString(string format) => ToInt64().ToString(format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public override int GetHashCode() => ToInt64().GetHashCode();
    public override bool Equals(object obj) => obj is nint other && _value == other;
    public bool Equals(nint other) => _value == other;
    public static nint Add(nint pointer, int offset) => pointer + offset;
    public static nint Subtract(nint pointer, int offset) => pointer - offset;
    public static nint Parse(string s) => (nint)long.Parse(s);
    public int CompareTo(nint value) => ToInt64().CompareTo(value);

    // C# compiles the operators in these bodies to plain instructions.
    public static bool operator ==(nint value1, nint value2) => value1 == value2;
    public static bool operator !=(nint value1, nint value2) => value1 != value2;
    public static nint operator +(nint pointer, int offset) => pointer + (nint)offset;
    public static nint operator -(nint pointer, int offset) => pointer - (nint)offset;
    public static explicit operator nint(int value) => value;
    public static explicit operator nint(long value) => (nint)value;
    public static explicit operator nint(void* value) => (nint)value;
    public static explicit operator int(nint value) => checked((int)value);
    public static explicit operator long(nint value) => value;
    public static explicit operator void*(nint value) => (void*)value;
}

public readonly unsafe struct UIntPtr : IComparable<nuint>, IEquatable<nuint>, IFormattable
{
    readonly nuint _value;
    public static readonly nuint Zero;
    public static int Size => 8;
    public static nuint MinValue => unchecked((nuint)ulong.MinValue);
    public static nuint MaxValue => unchecked((nuint)ulong.MaxValue);

    public UIntPtr(uint value) => _value = value;
    public UIntPtr(ulong value) => _value = (nuint)value;
    public UIntPtr(void* value) => _value = (nuint)value;
    public uint ToUInt32() => checked((uint)_value);
    public ulong ToUInt64() => _value;
    public void* ToPointer() => (void*)_value;

    public override string ToString() => ToUInt64().ToString();
    public string ToString(string format) => ToUInt64().ToString(format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public override int GetHashCode() => ToUInt64().GetHashCode();
    public override bool Equals(object obj) => obj is nuint other && _value == other;
    public bool Equals(nuint other) => _value == other;
    public static nuint Add(nuint pointer, int offset) => pointer + (nuint)offset;
    public static nuint Subtract(nuint pointer, int offset) => pointer - (nuint)offset;
    public int CompareTo(nuint value) => ToUInt64().CompareTo(value);

    // C# compiles the operators in these bodies to plain instructions.
    public static bool operator ==(nuint value1, nuint value2) => value1 == value2;
    public static bool operator !=(nuint value1, nuint value2) => value1 != value2;
    public static nuint operator +(nuint pointer, int offset) => pointer + (nuint)offset;
    public static nuint operator -(nuint pointer, int offset) => pointer - (nuint)offset;
    public static explicit operator nuint(uint value) => value;
    public static explicit operator nuint(ulong value) => (nuint)value;
    public static explicit operator nuint(void* value) => (nuint)value;
    public static explicit operator uint(nuint value) => checked((uint)value);
    public static explicit operator ulong(nuint value) => value;
    public static explicit operator void*(nuint value) => (void*)value;
}

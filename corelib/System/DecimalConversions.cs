// Decimals to and from text and other numbers.
namespace System;

public readonly partial struct Decimal
{
    [MethodImpl(InternalCall)] static extern string Format(string plain, string format);

    public string ToString(string format) => Format(ToString(), format);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format, IFormatProvider provider) => ToString(format);

    public override string ToString()
    {
        string digits = At(Scale).ToString().PadLeft(Scale + 1, '0');
        return (Sign(this) < 0 ? "-" : "") + (Scale == 0 ? digits : digits.Insert(digits.Length - Scale, "."));
    }

    public static decimal Parse(string s, IFormatProvider provider) => Parse(s);
    public static decimal Parse(string s, Globalization.NumberStyles style, IFormatProvider provider) => Parse(s);
    public static bool TryParse(string s, Globalization.NumberStyles style, IFormatProvider provider, out decimal result) => TryParse(s, out result);

    public static bool TryParse(string s, out decimal result)
    {
        try { result = Parse(s); return true; }
        catch (SystemException) { result = default; return false; }
    }

    public static decimal Parse(string s)
    {
        if (!double.TryParse(s, out double near) || !double.IsFinite(near)) throw Number.BadFormat(s);
        string[] parts = s.Trim().Split('e', 'E');
        int point = parts[0].IndexOf('.'), scale = (point < 0 ? 0 : parts[0].Length - point - 1) - (parts.Length > 1 ? int.Parse(parts[1]) : 0);
        Natural digits = default;
        foreach (char c in parts[0])
            if (char.IsAsciiDigit(c)) digits = digits.TimesPowerOfTen(1) + new Natural([(uint)(c - '0')]);
        return Fit(digits.TimesPowerOfTen(-scale), Math.Max(scale, 0), double.IsNegative(near));
    }

    static long Whole(decimal value, long min, ulong max, string typeName) => Number.Parse(Truncate(value).ToString(), min, max, typeName);

    public static double ToDouble(decimal d) => double.Parse(d.ToString());
    public static int ToInt32(decimal d) => (int)d;
    public static sbyte ToSByte(decimal value) => (sbyte)value;
    public static byte ToByte(decimal value) => (byte)value;
    public static short ToInt16(decimal value) => (short)value;
    public static ushort ToUInt16(decimal value) => (ushort)value;
    public static uint ToUInt32(decimal value) => (uint)value;
    public static long ToInt64(decimal value) => (long)value;
    public static ulong ToUInt64(decimal value) => (ulong)value;
    public static float ToSingle(decimal value) => (float)value;
    public static implicit operator decimal(char value) => new(value);
    public static explicit operator char(decimal value) => (char)Whole(value, 0, char.MaxValue, "a character");
    public static explicit operator double(decimal value) => ToDouble(value);
    public static explicit operator float(decimal value) => (float)ToDouble(value);
    public static explicit operator decimal(double value) => new(value);
    public static explicit operator decimal(float value) => new(value);
    public static implicit operator decimal(sbyte value) => new(value);
    public static explicit operator sbyte(decimal value) => (sbyte)Whole(value, sbyte.MinValue, (ulong)sbyte.MaxValue, "a signed byte");
    public static implicit operator decimal(byte value) => new(value);
    public static explicit operator byte(decimal value) => (byte)Whole(value, byte.MinValue, byte.MaxValue, "an unsigned byte");
    public static implicit operator decimal(short value) => new(value);
    public static explicit operator short(decimal value) => (short)Whole(value, short.MinValue, (ulong)short.MaxValue, "an Int16");
    public static implicit operator decimal(ushort value) => new(value);
    public static explicit operator ushort(decimal value) => (ushort)Whole(value, ushort.MinValue, ushort.MaxValue, "a UInt16");
    public static implicit operator decimal(int value) => new(value);
    public static explicit operator int(decimal value) => (int)Whole(value, int.MinValue, (ulong)int.MaxValue, "an Int32");
    public static implicit operator decimal(uint value) => new(value);
    public static explicit operator uint(decimal value) => (uint)Whole(value, uint.MinValue, uint.MaxValue, "a UInt32");
    public static implicit operator decimal(long value) => new(value);
    public static explicit operator long(decimal value) => Whole(value, long.MinValue, (ulong)long.MaxValue, "an Int64");
    public static implicit operator decimal(ulong value) => new(value);
    public static explicit operator ulong(decimal value) => (ulong)Whole(value, 0, ulong.MaxValue, "a UInt64");
}

public static partial class Math
{
    public static int Sign(decimal value) => decimal.Sign(value);
    public static decimal Min(decimal val1, decimal val2) => val1 < val2 ? val1 : val2;
    public static decimal Max(decimal val1, decimal val2) => val1 >= val2 ? val1 : val2;
    public static decimal Clamp(decimal value, decimal min, decimal max) => min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static decimal Abs(decimal d) => decimal.Abs(d);
    public static decimal Floor(decimal d) => decimal.Floor(d);
    public static decimal Ceiling(decimal d) => decimal.Ceiling(d);
    public static decimal Truncate(decimal d) => decimal.Truncate(d);
    public static decimal Round(decimal d) => decimal.Round(d);
    public static decimal Round(decimal d, int decimals) => decimal.Round(d, decimals);
    public static decimal Round(decimal d, MidpointRounding mode) => decimal.Round(d, mode);
    public static decimal Round(decimal d, int decimals, MidpointRounding mode) => decimal.Round(d, decimals, mode);
}

using System.Numerics;

namespace System;

/// IEEE binary16. A double holds each value exactly, so everything is worked out there and rounded once.
public readonly struct Half : IComparable, IComparable<Half>, IEquatable<Half>, IFormattable, IPrimitiveFloat<Half>
{
    const int SignBit = 0x8000, InfinityBits = 0x7C00, QuietBit = 0x200, FractionBits = 10;
    /// The smallest step between two values is two to this power.
    const int LeastExponent = -24;
    /// How far a double's fraction reaches below this one's.
    const int ExtraBits = 52 - FractionBits;

    internal readonly ushort _value;
    internal Half(ushort bits) => _value = bits;

    public static Half Zero => default;
    public static Half NegativeZero => new(SignBit);
    public static Half One => new(0x3C00);
    public static Half NegativeOne => -One;
    public static Half Epsilon => new(1);
    public static Half MaxValue => new(InfinityBits - 1);
    public static Half MinValue => -MaxValue;
    public static Half PositiveInfinity => new(InfinityBits);
    public static Half NegativeInfinity => -PositiveInfinity;
    public static Half NaN => new(SignBit | InfinityBits | QuietBit);
    public static Half E => (Half)Math.E;
    public static Half Pi => (Half)Math.PI;
    public static Half Tau => (Half)Math.Tau;

    int Magnitude => _value & ~SignBit;

    public static explicit operator double(Half value)
    {
        int exponent = value.Magnitude >> FractionBits, fraction = value._value & (1 << FractionBits) - 1;
        double size = !IsFinite(value) ? BitConverter.Int64BitsToDouble(0x7FFL << 52 | (long)(fraction == 0 ? 0 : fraction | QuietBit) << ExtraBits)
            : exponent == 0 ? Math.ScaleB(fraction, LeastExponent)
            : Math.ScaleB(fraction | 1 << FractionBits, exponent - 1 + LeastExponent);
        return IsNegative(value) ? -size : size;
    }

    public static explicit operator Half(double value)
    {
        long bits = BitConverter.DoubleToInt64Bits(value);
        int sign = bits < 0 ? SignBit : 0;
        if (double.IsNaN(value)) return new((ushort)(sign | InfinityBits | QuietBit | (int)(bits >> ExtraBits) & QuietBit - 1));
        int step = Math.Max((int)(bits >> 52 & 0x7FF) - 1023 - FractionBits, LeastExponent);
        // The leading one adds to the exponent, and so does a carry from rounding.
        double magnitude = (step - LeastExponent << FractionBits) + Math.Round(Math.ScaleB(Math.Abs(value), -step));
        return new((ushort)(sign | (int)Math.Min(magnitude, InfinityBits)));
    }

    public static explicit operator float(Half value) => (float)(double)value;
    public static explicit operator Half(float value) => (Half)(double)value;
    public static explicit operator decimal(Half value) => (decimal)(float)value;
    public static explicit operator Half(decimal value) => (Half)(float)value;
    public static implicit operator Half(sbyte value) => (Half)(float)value;
    public static explicit operator sbyte(Half value) => (sbyte)(float)value;
    public static explicit operator checked sbyte(Half value) => checked((sbyte)(float)value);
    public static implicit operator Half(byte value) => (Half)(float)value;
    public static explicit operator byte(Half value) => (byte)(float)value;
    public static explicit operator checked byte(Half value) => checked((byte)(float)value);
    public static explicit operator Half(char value) => (Half)(float)value;
    public static explicit operator char(Half value) => (char)(float)value;
    public static explicit operator checked char(Half value) => checked((char)(float)value);
    public static explicit operator Half(short value) => (Half)(float)value;
    public static explicit operator short(Half value) => (short)(float)value;
    public static explicit operator checked short(Half value) => checked((short)(float)value);
    public static explicit operator Half(ushort value) => (Half)(float)value;
    public static explicit operator ushort(Half value) => (ushort)(float)value;
    public static explicit operator checked ushort(Half value) => checked((ushort)(float)value);
    public static explicit operator Half(int value) => (Half)(float)value;
    public static explicit operator int(Half value) => (int)(float)value;
    public static explicit operator checked int(Half value) => checked((int)(float)value);
    public static explicit operator Half(uint value) => (Half)(float)value;
    public static explicit operator uint(Half value) => (uint)(float)value;
    public static explicit operator checked uint(Half value) => checked((uint)(float)value);
    public static explicit operator Half(long value) => (Half)(float)value;
    public static explicit operator long(Half value) => (long)(float)value;
    public static explicit operator checked long(Half value) => checked((long)(float)value);
    public static explicit operator Half(ulong value) => (Half)(float)value;
    public static explicit operator ulong(Half value) => (ulong)(float)value;
    public static explicit operator checked ulong(Half value) => checked((ulong)(float)value);
    public static explicit operator Half(nint value) => (Half)(float)value;
    public static explicit operator nint(Half value) => (nint)(float)value;
    public static explicit operator checked nint(Half value) => checked((nint)(float)value);
    public static explicit operator Half(nuint value) => (Half)(float)value;
    public static explicit operator nuint(Half value) => (nuint)(float)value;
    public static explicit operator checked nuint(Half value) => checked((nuint)(float)value);

    public static Half operator -(Half value) => new((ushort)(value._value ^ SignBit));
    public static Half operator +(Half value) => value;
    public static Half operator ++(Half value) => value + One;
    public static Half operator --(Half value) => value - One;
    public static Half operator +(Half left, Half right) => (Half)((double)left + (double)right);
    public static Half operator -(Half left, Half right) => (Half)((double)left - (double)right);
    public static Half operator *(Half left, Half right) => (Half)((double)left * (double)right);
    public static Half operator /(Half left, Half right) => (Half)((double)left / (double)right);
    public static Half operator %(Half left, Half right) => (Half)((double)left % (double)right);
    public static bool operator ==(Half left, Half right) => (double)left == (double)right;
    public static bool operator !=(Half left, Half right) => (double)left != (double)right;
    public static bool operator <(Half left, Half right) => (double)left < (double)right;
    public static bool operator >(Half left, Half right) => (double)left > (double)right;
    public static bool operator <=(Half left, Half right) => (double)left <= (double)right;
    public static bool operator >=(Half left, Half right) => (double)left >= (double)right;

    public static bool IsNaN(Half value) => value.Magnitude > InfinityBits;
    public static bool IsFinite(Half value) => value.Magnitude < InfinityBits;
    public static bool IsInfinity(Half value) => value.Magnitude == InfinityBits;
    public static bool IsPositiveInfinity(Half value) => value == PositiveInfinity;
    public static bool IsNegativeInfinity(Half value) => value == NegativeInfinity;
    public static bool IsNegative(Half value) => value._value >= SignBit;
    public static bool IsNormal(Half value) => IsFinite(value) && value.Magnitude >> FractionBits != 0;
    public static bool IsSubnormal(Half value) => value.Magnitude != 0 && value.Magnitude >> FractionBits == 0;

    static double IPrimitiveFloat<Half>.Widen(Half value) => (double)value;
    static Half IPrimitiveFloat<Half>.Narrow(double value) => (Half)value;
    public static Half CreateChecked<TOther>(TOther value) => (Half)Number.ToDouble(value);
    public static Half CreateTruncating<TOther>(TOther value) => CreateChecked(value);
    public static Half Abs(Half value) => new((ushort)value.Magnitude);
    public static Half Sqrt(Half x) => (Half)Math.Sqrt((double)x);
    public static Half Floor(Half x) => (Half)Math.Floor((double)x);
    public static Half Ceiling(Half x) => (Half)Math.Ceiling((double)x);
    public static Half Truncate(Half x) => (Half)Math.Truncate((double)x);
    public static Half Round(Half x) => (Half)Math.Round((double)x);
    public static Half Sin(Half x) => (Half)Math.Sin((double)x);
    public static Half Cos(Half x) => (Half)Math.Cos((double)x);
    public static Half Exp(Half x) => (Half)Math.Exp((double)x);
    public static Half Log(Half x) => (Half)Math.Log((double)x);
    public static Half Min(Half x, Half y) => (Half)Math.Min((double)x, (double)y);
    public static Half Max(Half x, Half y) => (Half)Math.Max((double)x, (double)y);
    public static Half Pow(Half x, Half y) => (Half)Math.Pow((double)x, (double)y);
    public static Half CopySign(Half x, Half y) => (Half)Math.CopySign((double)x, (double)y);

    public static Half Parse(string s) => (Half)double.Parse(s);
    public static Half Parse(string s, IFormatProvider provider) => Parse(s);

    public static bool TryParse(string s, out Half result)
    {
        bool done = double.TryParse(s, out double value);
        result = (Half)value;
        return done;
    }

    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public string ToString(string format) => format is null or "" or "G" or "g" or "R" or "r" ? ToString() : ((double)this).ToString(format);

    /// The fewest digits that give the value back.
    public override string ToString()
    {
        double value = (double)this;
        if (!IsFinite(this)) return value.ToString();
        for (int decimals = 0; ; decimals++)
        {
            double near = double.Parse(value.ToString("E" + decimals));
            if ((Half)near == this) return near.ToString();
        }
    }

    public int CompareTo(Half other) => ((double)this).CompareTo((double)other);
    public int CompareTo(object obj) => Number.Compare(this, obj);
    public bool Equals(Half other) => CompareTo(other) == 0;
    public override bool Equals(object obj) => obj is Half other && Equals(other);
    public override int GetHashCode() => IsNaN(this) || Magnitude == 0 ? _value & InfinityBits : _value;
}

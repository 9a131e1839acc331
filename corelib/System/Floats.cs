// The floating-point types.
namespace System;

public readonly partial struct Single : IComparable, IConvertible, IComparable<float>, IEquatable<float>, IFormattable
{
    readonly float m_value;
    public const float MinValue = -MaxValue, MaxValue = 3.40282347E+38f, Epsilon = 1.401298E-45f;
    public const float NaN = 0f / 0, PositiveInfinity = 1f / 0, NegativeInfinity = -1f / 0;

    public static bool IsNaN(float d) => !(d <= PositiveInfinity);
    public static bool IsFinite(float d) => Math.Abs(d) < PositiveInfinity;
    public static bool IsInfinity(float d) => Math.Abs(d) == PositiveInfinity;
    public static bool IsPositiveInfinity(float d) => d == PositiveInfinity;
    public static bool IsNegativeInfinity(float d) => d == NegativeInfinity;
    public static bool IsNormal(float d) => IsFinite(d) && Math.Abs(d) >= 1.17549435E-38f;
    public static bool IsSubnormal(float d) => IsFinite(d) && d != 0 && !IsNormal(d);
    public static bool IsPositive(float value) => !IsNegative(value);
    public static bool IsNegative(float d) => BitConverter.SingleToInt32Bits(d) < 0;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatSingle(m_value, format);
    public static float Parse(string s) => TryParse(s, out float result) ? result : throw Number.BadFormat(s);
    public static bool TryParse(string s, out float result) => Number.TryParseSingle(s, out result);
    public TypeCode GetTypeCode() => TypeCode.Single;
    public override int GetHashCode() => m_value == 0 || IsNaN(m_value) ? 0 : BitConverter.SingleToInt32Bits(m_value).GetHashCode();
    public override bool Equals(object obj) => obj is float other && Equals(other);
    public bool Equals(float obj) => CompareTo(obj) == 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);

    /// NaN sorts first, and equals itself.
    public int CompareTo(float value) => m_value < value ? -1 : m_value > value ? 1 : IsNaN(value).CompareTo(IsNaN(m_value));
}

public readonly partial struct Double : IComparable, IConvertible, IComparable<double>, IEquatable<double>, IFormattable
{
    readonly double m_value;
    public const double MinValue = -MaxValue, MaxValue = 1.7976931348623157E+308, Epsilon = 4.9406564584124654E-324;
    public const double E = Math.E, Pi = Math.PI, Tau = Math.Tau;
    public const double NaN = 0.0 / 0, PositiveInfinity = 1.0 / 0, NegativeInfinity = -1.0 / 0;

    public static bool IsNaN(double d) => !(d <= PositiveInfinity);
    public static bool IsFinite(double d) => Math.Abs(d) < PositiveInfinity;
    public static bool IsInfinity(double d) => Math.Abs(d) == PositiveInfinity;
    public static bool IsPositiveInfinity(double d) => d == PositiveInfinity;
    public static bool IsNegativeInfinity(double d) => d == NegativeInfinity;
    public static bool IsNormal(double d) => IsFinite(d) && Math.Abs(d) >= 2.2250738585072014E-308;
    public static bool IsSubnormal(double d) => IsFinite(d) && d != 0 && !IsNormal(d);
    public static bool IsPositive(double value) => !IsNegative(value);
    public static bool IsNegative(double d) => BitConverter.DoubleToInt64Bits(d) < 0;

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString(null, null);
    public string ToString(string format, IFormatProvider provider) => Number.FormatDouble(m_value, format);
    public static double Parse(string s) => TryParse(s, out double result) ? result : throw Number.BadFormat(s);
    public static bool TryParse(string s, out double result) => Number.TryParseDouble(s, out result);
    public TypeCode GetTypeCode() => TypeCode.Double;
    public override int GetHashCode() => m_value == 0 || IsNaN(m_value) ? 0 : BitConverter.DoubleToInt64Bits(m_value).GetHashCode();
    public override bool Equals(object obj) => obj is double other && Equals(other);
    public bool Equals(double obj) => CompareTo(obj) == 0;
    public int CompareTo(object value) => Number.Compare(m_value, value);

    /// NaN sorts first, and equals itself.
    public int CompareTo(double value) => m_value < value ? -1 : m_value > value ? 1 : IsNaN(value).CompareTo(IsNaN(m_value));
}

namespace System;

public readonly struct Boolean : IComparable, IConvertible, IComparable<bool>, IEquatable<bool>
{
    readonly bool m_value;
    public static readonly string TrueString = "True", FalseString = "False";

    public override string ToString() => m_value ? "True" : "False";
    public string ToString(IFormatProvider provider) => ToString();
    public TypeCode GetTypeCode() => TypeCode.Boolean;
    public override int GetHashCode() => m_value ? 1 : 0;
    public override bool Equals(object obj) => obj is bool other && m_value == other;
    public bool Equals(bool obj) => m_value == obj;
    public int CompareTo(bool value) => m_value == value ? 0 : m_value ? 1 : -1;
    public int CompareTo(object obj) => Number.Compare(m_value, obj);

    public static bool Parse(string value) =>
        TryParse(value, out bool result) ? result : throw new FormatException("String '" + value + "' was not recognized as a valid Boolean.");

    public static bool TryParse(string value, out bool result)
    {
        string word = value?.Trim().ToLower();
        result = word == "true";
        return result || word == "false";
    }
}

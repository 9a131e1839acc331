namespace System;

public readonly struct Char : IComparable, IComparable<char>, IEquatable<char>
{
    readonly char m_value;
    public const char MinValue = '\0', MaxValue = '\uFFFF';

    public override string ToString() => new string(m_value, 1);
    public static string ToString(char c) => c.ToString();
    public override int GetHashCode() => m_value | m_value << 16;
    public override bool Equals(object obj) => obj is char other && m_value == other;
    public bool Equals(char obj) => m_value == obj;
    public int CompareTo(char value) => m_value - value;
    public int CompareTo(object value) => Number.Compare(m_value, value);

    public static bool IsAsciiDigit(char c) => (uint)(c - '0') <= 9;
    public static bool IsAsciiLetter(char c) => (uint)((c | 0x20) - 'a') <= 'z' - 'a';
    public static bool IsDigit(char c) => IsAsciiDigit(c);
    public static bool IsLetterOrDigit(char c) => IsLetter(c) || IsDigit(c);
    public static char ToUpperInvariant(char c) => ToUpper(c);
    public static char ToLowerInvariant(char c) => ToLower(c);

    [MethodImpl(InternalCall)] public static extern bool IsLetter(char c);
    [MethodImpl(InternalCall)] public static extern bool IsWhiteSpace(char c);
    [MethodImpl(InternalCall)] public static extern bool IsUpper(char c);
    [MethodImpl(InternalCall)] public static extern bool IsLower(char c);
    [MethodImpl(InternalCall)] public static extern char ToUpper(char c);
    [MethodImpl(InternalCall)] public static extern char ToLower(char c);
}

namespace System;

public readonly struct Char : IComparable, IConvertible, IComparable<char>, IEquatable<char>
{
    readonly char m_value;
    public const char MinValue = '\0', MaxValue = '\uFFFF';

    public override string ToString() => new string(m_value, 1);
    public static string ToString(char c) => c.ToString();
    public string ToString(IFormatProvider provider) => ToString();
    public TypeCode GetTypeCode() => TypeCode.Char;
    public static bool IsSurrogatePair(char highSurrogate, char lowSurrogate) => IsHighSurrogate(highSurrogate) && IsLowSurrogate(lowSurrogate);
    public static bool TryParse(string s, out char result) { result = s is [var only] ? only : default; return s?.Length == 1; }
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
    public static char ToUpper(char c, Globalization.CultureInfo culture) => ToUpper(c);
    public static char ToLower(char c, Globalization.CultureInfo culture) => ToLower(c);
    public static bool IsBetween(char c, char minInclusive, char maxInclusive) => (uint)(c - minInclusive) <= (uint)(maxInclusive - minInclusive);
    public static bool IsAscii(char c) => c < 0x80;
    public static bool IsAsciiLetterLower(char c) => IsBetween(c, 'a', 'z');
    public static bool IsAsciiLetterUpper(char c) => IsBetween(c, 'A', 'Z');
    public static bool IsAsciiLetterOrDigit(char c) => IsAsciiLetter(c) || IsAsciiDigit(c);
    public static bool IsAsciiHexDigit(char c) => IsAsciiDigit(c) || IsBetween((char)(c | 0x20), 'a', 'f');
    public static bool IsControl(char c) => c < ' ' || IsBetween(c, '\x7F', '\x9F');
    public static bool IsSeparator(char c) => IsWhiteSpace(c) && !IsControl(c);
    public static bool IsSurrogate(char c) => IsBetween(c, '\uD800', '\uDFFF');
    public static bool IsHighSurrogate(char c) => IsBetween(c, '\uD800', '\uDBFF');
    public static bool IsLowSurrogate(char c) => IsBetween(c, '\uDC00', '\uDFFF');
    public static bool IsDigit(string s, int index) => IsDigit(s[index]);
    public static bool IsLetter(string s, int index) => IsLetter(s[index]);
    public static bool IsUpper(string s, int index) => IsUpper(s[index]);
    public static bool IsLower(string s, int index) => IsLower(s[index]);
    public static bool IsLetterOrDigit(string s, int index) => IsLetterOrDigit(s[index]);
    public static int ConvertToUtf32(char highSurrogate, char lowSurrogate) => (highSurrogate - 0xD7C0 << 10) + (lowSurrogate & 0x3FF);
    public static int ConvertToUtf32(string s, int index) => IsHighSurrogate(s[index]) ? ConvertToUtf32(s[index], s[index + 1]) : s[index];
    public static bool IsWhiteSpace(string s, int index) => IsWhiteSpace(s[index]);
    public static char Parse(string s) => s.Length == 1 ? s[0] : throw new FormatException("String must be exactly one character long.");

    // These know Latin-1 and the common dashes and quotation marks.
    public static bool IsPunctuation(char c) => "!\"#%&'()*,-./:;?@[\\]_{}¡§«¶·»¿".Contains(c) || IsBetween(c, '\u2010', '\u2027');
    public static bool IsSymbol(char c) => "$+<=>^`|~¢£¤¥¦¨©¬®¯°±´¸×÷€".Contains(c);
    public static bool IsNumber(char c) => IsDigit(c) || "²³¹¼½¾".Contains(c);
    public static double GetNumericValue(char c) => IsAsciiDigit(c) ? c - '0' : -1;

    public static string ConvertFromUtf32(int utf32) =>
        utf32 < 0x10000 ? ((char)utf32).ToString() : new string([(char)(0xD7C0 + (utf32 >> 10)), (char)(0xDC00 + (utf32 & 0x3FF))]);

    // ASCII is answered in line, without a call of the runtime.
    [MethodImpl(AggressiveInlining)] public static bool IsLetter(char c) => c < 128 ? (uint)((c | 32) - 'a') < 26 : UnicodeIsLetter(c);
    public static bool IsWhiteSpace(char c) => c < 128 ? c == ' ' || (uint)(c - '\t') < 5 : UnicodeIsWhiteSpace(c);
    public static bool IsUpper(char c) => c < 128 ? (uint)(c - 'A') < 26 : UnicodeIsUpper(c);
    public static bool IsLower(char c) => c < 128 ? (uint)(c - 'a') < 26 : UnicodeIsLower(c);
    public static char ToUpper(char c) => (uint)(c - 'a') < 26 ? (char)(c - 32) : c < 128 ? c : UnicodeToUpper(c);
    public static char ToLower(char c) => (uint)(c - 'A') < 26 ? (char)(c + 32) : c < 128 ? c : UnicodeToLower(c);

    [MethodImpl(InternalCall)] static extern bool UnicodeIsLetter(char c);
    [MethodImpl(InternalCall)] static extern bool UnicodeIsWhiteSpace(char c);
    [MethodImpl(InternalCall)] static extern bool UnicodeIsUpper(char c);
    [MethodImpl(InternalCall)] static extern bool UnicodeIsLower(char c);
    [MethodImpl(InternalCall)] static extern char UnicodeToUpper(char c);
    [MethodImpl(InternalCall)] static extern char UnicodeToLower(char c);
}

namespace System;

/// Comparisons and searches are ordinal.
public sealed unsafe partial class String : IComparable, IComparable<string>, IEquatable<string>, ICloneable
{
    readonly int _stringLength;
    /// The others follow it, then a zero.
    internal char _firstChar;

    public static readonly string Empty = "";

    // A string's size depends on its text, so `newobj` calls the Ctor that has the same parameters.
    [MethodImpl(InternalCall)] public extern String(char c, int count);
    [MethodImpl(InternalCall)] public extern String(char[] value);
    [MethodImpl(InternalCall)] public extern String(char[] value, int startIndex, int length);
    [MethodImpl(InternalCall)] public extern String(char* value);
    [MethodImpl(InternalCall)] public extern String(sbyte* value);
    [MethodImpl(InternalCall)] public extern String(ReadOnlySpan<char> value);

    static string Ctor(char[] value) => Ctor(new ReadOnlySpan<char>(value));
    static string Ctor(char[] value, int startIndex, int length) => Ctor(new ReadOnlySpan<char>(value, startIndex, length));
    static string Ctor(ReadOnlySpan<char> value) => Create(ref value._reference, value.Length);
    static string Ctor(sbyte* value) => Runtime.InteropServices.Marshal.PtrToStringUTF8((nint)value) ?? "";

    static string Ctor(char* value)
    {
        int length = 0;
        while (value != null && value[length] != 0) length++;
        return Ctor(new ReadOnlySpan<char>(value, length));
    }

    static string Ctor(char c, int count)
    {
        if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
        string text = Allocate(count);
        text.Units.Fill(c);
        return text;
    }

    [MethodImpl(InternalCall)] static extern string Allocate(int length);
    [MethodImpl(InternalCall)] internal static extern string Create(ref char first, int length);
    Span<char> Units => new Span<char>(ref _firstChar, _stringLength);

    public int Length => _stringLength;

    [IndexerName("Chars")]
    public char this[int index]
    {
        get
        {
            if ((uint)index >= (uint)_stringLength) ThrowHelper.ThrowIndexOutOfRange();
            return Unsafe.Add(ref _firstChar, index);
        }
    }

    public ref readonly char GetPinnableReference() => ref _firstChar;
    public static implicit operator ReadOnlySpan<char>(string value) => value.AsSpan();
    public char[] ToCharArray() => Units.ToArray();
    public override string ToString() => this;
    public object Clone() => this;
    [MethodImpl(InternalCall)] public static extern string Intern(string str);

    [MethodImpl(InternalCall)] public extern override int GetHashCode();
    [MethodImpl(InternalCall)] public static extern bool Equals(string a, string b);
    [MethodImpl(InternalCall)] public static extern int CompareOrdinal(string strA, string strB);
    public static int Compare(string strA, string strB) => Math.Sign(CompareOrdinal(strA, strB));
    public int CompareTo(string strB) => Compare(this, strB);
    public int CompareTo(object value) => Number.Compare(this, value);
    public bool Equals(string value) => Equals(this, value);
    public override bool Equals(object obj) => Equals(this, obj as string);
    public static bool operator ==(string a, string b) => Equals(a, b);
    public static bool operator !=(string a, string b) => !Equals(a, b);
    public static bool IsNullOrEmpty(string value) => value is null || value.Length == 0;
    public static bool IsNullOrWhiteSpace(string value) => value is null || value.Trim().Length == 0;

    [MethodImpl(InternalCall)] public static extern string Concat(string str0, string str1);
    [MethodImpl(InternalCall)] public static extern string Concat(params string[] values);
    public static string Concat(string str0, string str1, string str2) => Concat(new[] { str0, str1, str2 });
    public static string Concat(string str0, string str1, string str2, string str3) => Concat(new[] { str0, str1, str2, str3 });
    public static string Concat(object arg0) => arg0?.ToString() ?? "";
    public static string Concat(object arg0, object arg1) => Concat(arg0?.ToString(), arg1?.ToString());
    public static string Concat(object arg0, object arg1, object arg2) => Concat(arg0?.ToString(), arg1?.ToString(), arg2?.ToString());
    public static string Concat(params object[] args) => Join("", args);
    public static string Join(string separator, params string[] value) => Join(separator, (object[])value);
    public static string Join(string separator, params object[] values) => new Text.StringBuilder().AppendJoin(separator, values).ToString();

    public static string Format(string format, object arg0) => Format(format, new[] { arg0 });
    public static string Format(string format, object arg0, object arg1) => Format(format, new[] { arg0, arg1 });
    public static string Format(string format, object arg0, object arg1, object arg2) => Format(format, new[] { arg0, arg1, arg2 });
    public static string Format(string format, params object[] args) => Format(format, new ReadOnlySpan<object>(args));
    public static string Format(string format, params ReadOnlySpan<object> args) => new Text.StringBuilder().AppendFormat(format, args).ToString();

    [MethodImpl(InternalCall)] extern int Find(string value, int startIndex);
    public int IndexOf(string value) => IndexOf(value, 0);
    public int IndexOf(char value) => IndexOf(value, 0);
    public bool Contains(string value) => IndexOf(value) >= 0;
    public bool Contains(char value) => IndexOf(value) >= 0;
    public bool StartsWith(string value) => value.Length <= Length && Substring(0, value.Length) == value;
    public bool EndsWith(string value) => value.Length <= Length && Substring(Length - value.Length) == value;

    public int IndexOf(string value, int startIndex)
    {
        ArgumentNullException.ThrowIfNull(value);
        ThrowHelper.CheckRange(startIndex, 0, Length);
        return Find(value, startIndex);
    }

    public int IndexOf(char value, int startIndex)
    {
        ThrowHelper.CheckRange(startIndex, 0, Length);
        for (int i = startIndex; i < Length; i++)
            if (this[i] == value) return i;
        return -1;
    }

    public int LastIndexOf(char value)
    {
        int index = Length - 1;
        while (index >= 0 && this[index] != value) index--;
        return index;
    }

    public string Substring(int startIndex) => Substring(startIndex, Length - startIndex);
    public string Substring(int startIndex, int length) => Ctor(Units.Slice(startIndex, length));
    public string Insert(int startIndex, string value) => Substring(0, startIndex) + value + Substring(startIndex);
    public string Remove(int startIndex, int count) => Substring(0, startIndex) + Substring(startIndex + count);
    public string PadLeft(int totalWidth) => PadLeft(totalWidth, ' ');
    public string PadRight(int totalWidth) => PadRight(totalWidth, ' ');
    public string PadLeft(int totalWidth, char paddingChar) => totalWidth <= Length ? this : Ctor(paddingChar, totalWidth - Length) + this;
    public string PadRight(int totalWidth, char paddingChar) => totalWidth <= Length ? this : this + Ctor(paddingChar, totalWidth - Length);
    public string Trim() => TrimStart().TrimEnd();

    public string TrimStart()
    {
        int start = 0;
        while (start < Length && char.IsWhiteSpace(this[start])) start++;
        return Substring(start);
    }

    public string TrimEnd()
    {
        int end = Length;
        while (end > 0 && char.IsWhiteSpace(this[end - 1])) end--;
        return Substring(0, end);
    }

    [MethodImpl(InternalCall)] public extern string ToUpper();
    [MethodImpl(InternalCall)] public extern string ToLower();
    public string ToUpperInvariant() => ToUpper();
    public string ToLowerInvariant() => ToLower();

    public string Replace(char oldChar, char newChar) => Replace(oldChar.ToString(), newChar.ToString());
    public string Replace(string oldValue, string newValue) =>
        oldValue.Length == 0 ? throw new ArgumentException("The value cannot be an empty string.", nameof(oldValue)) : Join(newValue, Split(oldValue));

    public string[] Split(char separator, StringSplitOptions options = StringSplitOptions.None) => Split(separator.ToString(), options);

    public string[] Split(string separator, StringSplitOptions options = StringSplitOptions.None)
    {
        var parts = new string[4];
        int count = 0;
        for (int start = 0, end = 0; end >= 0; start = end + (separator?.Length ?? 0))
        {
            end = IsNullOrEmpty(separator) ? -1 : Find(separator, start);
            string part = Substring(start, (end < 0 ? Length : end) - start);
            if ((options & StringSplitOptions.TrimEntries) != 0) part = part.Trim();
            if ((options & StringSplitOptions.RemoveEmptyEntries) != 0 && part.Length == 0) continue;
            if (count == parts.Length) Array.Resize(ref parts, 2 * count);
            parts[count++] = part;
        }
        Array.Resize(ref parts, count);
        return parts;
    }
}

[Flags]
public enum StringSplitOptions { None = 0, RemoveEmptyEntries = 1, TrimEntries = 2 }

using System.Collections.Generic;

namespace System;

public sealed unsafe partial class String : IComparable, IConvertible, IComparable<string>, IEquatable<string>, IEnumerable<char>, ICloneable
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
        ArgumentOutOfRangeException.ThrowIfNegative(count);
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
    public char[] ToCharArray(int startIndex, int length) => Substring(startIndex, length).ToCharArray();
    public void CopyTo(Span<char> destination) => Units.CopyTo(destination);
    public bool TryCopyTo(Span<char> destination) => Units.TryCopyTo(destination);
    public void CopyTo(int sourceIndex, char[] destination, int destinationIndex, int count) => Units.Slice(sourceIndex, count).CopyTo(destination.AsSpan(destinationIndex));
    public string ToString(IFormatProvider provider) => this;
    public override string ToString() => this;
    public object Clone() => this;
    [MethodImpl(InternalCall)] public static extern string Intern(string str);

    public TypeCode GetTypeCode() => TypeCode.String;
    public static string Copy(string str) => new(str.AsSpan());
    public override int GetHashCode() => Hash(ref _firstChar, _stringLength);
    [MethodImpl(InternalCall)] static extern int Hash(ref char first, int length);
    [MethodImpl(InternalCall)] public static extern bool Equals(string a, string b);
    [MethodImpl(InternalCall)] public static extern int CompareOrdinal(string strA, string strB);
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
    public static string Concat(params ReadOnlySpan<string> values) => Concat(values.ToArray());
    public static string Concat(params ReadOnlySpan<object> args) => Join("", args);
    public static string Concat(IEnumerable<string> values) => Join("", values);
    public static string Concat<T>(IEnumerable<T> values) => Join("", values);
    public static string Concat(ReadOnlySpan<char> str0, ReadOnlySpan<char> str1) => Concat(Ctor(str0), Ctor(str1));
    public static string Concat(ReadOnlySpan<char> str0, ReadOnlySpan<char> str1, ReadOnlySpan<char> str2) => Concat(Ctor(str0), Ctor(str1), Ctor(str2));
    public static string Concat(ReadOnlySpan<char> str0, ReadOnlySpan<char> str1, ReadOnlySpan<char> str2, ReadOnlySpan<char> str3) =>
        Concat(Ctor(str0), Ctor(str1), Ctor(str2), Ctor(str3));

    public static string Join<T>(string separator, IEnumerable<T> values) => new Text.StringBuilder().AppendJoin(separator, values).ToString();
    public static string Join<T>(char separator, IEnumerable<T> values) => Join(separator.ToString(), values);
    public static string Join(string separator, IEnumerable<string> values) => Join<string>(separator, values);
    public static string Join(string separator, string[] value, int startIndex, int count) => Join(separator, new ReadOnlySpan<string>(value, startIndex, count));
    public static string Join(string separator, params string[] values) => Join<string>(separator, values);
    public static string Join(string separator, params ReadOnlySpan<string> values) => Join<string>(separator, values.ToArray());
    public static string Join(string separator, params object[] values) => Join<object>(separator, values);
    public static string Join(string separator, params ReadOnlySpan<object> values) => Join<object>(separator, values.ToArray());
    public static string Join(char separator, params string[] values) => Join<string>(separator, values);
    public static string Join(char separator, params ReadOnlySpan<string> values) => Join<string>(separator, values.ToArray());
    public static string Join(char separator, params object[] values) => Join<object>(separator, values);
    public static string Join(char separator, params ReadOnlySpan<object> values) => Join<object>(separator, values.ToArray());

    public static string Format(string format, object arg0) => Format(format, new[] { arg0 });
    public static string Format(string format, object arg0, object arg1) => Format(format, new[] { arg0, arg1 });
    public static string Format(string format, object arg0, object arg1, object arg2) => Format(format, new[] { arg0, arg1, arg2 });
    public static string Format(string format, params object[] args) => Format(format, new ReadOnlySpan<object>(args));
    public static string Format(string format, params ReadOnlySpan<object> args) => new Text.StringBuilder().AppendFormat(format, args).ToString();
    public static string Format(IFormatProvider provider, string format, object arg0) => Format(format, arg0);
    public static string Format(IFormatProvider provider, string format, object arg0, object arg1) => Format(format, arg0, arg1);
    public static string Format(IFormatProvider provider, string format, object arg0, object arg1, object arg2) => Format(format, arg0, arg1, arg2);
    public static string Format(IFormatProvider provider, string format, params object[] args) => Format(format, args);
    public static string Format(IFormatProvider provider, string format, params ReadOnlySpan<object> args) => Format(format, args);
    public static string Create(IFormatProvider provider, ref DefaultInterpolatedStringHandler handler) => handler.ToStringAndClear();

    public static string Create<TState>(int length, TState state, Buffers.SpanAction<char, TState> action)
    {
        string text = Ctor('\0', length);
        if (length > 0) action(text.Units, state);
        return text;
    }

    public CharEnumerator GetEnumerator() => new(this);
    IEnumerator<char> IEnumerable<char>.GetEnumerator() => GetEnumerator();
    Collections.IEnumerator Collections.IEnumerable.GetEnumerator() => GetEnumerator();
}

public sealed class CharEnumerator(string text) : IEnumerator<char>
{
    int index = -1;
    public bool MoveNext() => index < text.Length && ++index < text.Length;
    public char Current => (uint)index < (uint)text.Length ? text[index] : throw new InvalidOperationException();
    object Collections.IEnumerator.Current => Current;
    public void Reset() => index = -1;
    public void Dispose() { }
}

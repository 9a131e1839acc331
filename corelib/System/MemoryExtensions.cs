using System.Collections.Generic;

namespace System;

/// Those on Span repeat those on ReadOnlySpan, for compilers older than C# 14.
public static class MemoryExtensions
{
    public static ReadOnlySpan<char> AsSpan(this string text) => text is null ? default : new ReadOnlySpan<char>(ref text._firstChar, text.Length);
    public static ReadOnlySpan<char> AsSpan(this string text, int start) => text.AsSpan().Slice(start);
    public static ReadOnlySpan<char> AsSpan(this string text, int start, int length) => text.AsSpan().Slice(start, length);
    public static ReadOnlySpan<char> AsSpan(this string text, Index startIndex) => text.AsSpan()[startIndex..];
    public static ReadOnlySpan<char> AsSpan(this string text, Range range) => text.AsSpan()[range];
    public static Span<T> AsSpan<T>(this T[] array) => new(array);
    public static Span<T> AsSpan<T>(this T[] array, int start) => array.AsSpan().Slice(start);
    public static Span<T> AsSpan<T>(this T[] array, int start, int length) => new(array, start, length);
    public static Span<T> AsSpan<T>(this T[] array, Index startIndex) => array.AsSpan()[startIndex..];
    public static Span<T> AsSpan<T>(this T[] array, Range range) => array.AsSpan()[range];
    public static Span<T> AsSpan<T>(this ArraySegment<T> segment) => segment;
    public static void CopyTo<T>(this T[] source, Span<T> destination) => new ReadOnlySpan<T>(source).CopyTo(destination);
    public static Memory<T> AsMemory<T>(this T[] array) => array;
    public static Memory<T> AsMemory<T>(this T[] array, int start) => array.AsMemory().Slice(start);
    public static Memory<T> AsMemory<T>(this T[] array, int start, int length) => new(array, start, length);
    public static ReadOnlyMemory<char> AsMemory(this string text) => text?.ToCharArray();
    public static ReadOnlyMemory<char> AsMemory(this string text, int start) => text.AsMemory().Slice(start);
    public static ReadOnlyMemory<char> AsMemory(this string text, int start, int length) => text.AsMemory().Slice(start, length);

    static bool Same<T>(T a, T b) => EqualityComparer<T>.Default.Equals(a, b);

    public static int CommonPrefixLength<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other)
    {
        int length = 0;
        while (length < span.Length && length < other.Length && Same(span[length], other[length])) length++;
        return length;
    }

    public static bool SequenceEqual<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other) => span.Length == other.Length && span.StartsWith(other);
    public static bool SequenceEqual<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other, IEqualityComparer<T> comparer) =>
        Linq.Enumerable.SequenceEqual(span.ToArray(), other.ToArray(), comparer);
    public static bool StartsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) => span.CommonPrefixLength(value) == value.Length;
    public static bool EndsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) => value.Length <= span.Length && span[^value.Length..].StartsWith(value);
    public static bool StartsWith<T>(this ReadOnlySpan<T> span, T value) => !span.IsEmpty && Same(span[0], value);
    public static bool EndsWith<T>(this ReadOnlySpan<T> span, T value) => !span.IsEmpty && Same(span[^1], value);

    public static int SequenceCompareTo<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other) where T : IComparable<T> =>
        span.CommonPrefixLength(other) is var at && at < span.Length && at < other.Length ? span[at].CompareTo(other[at]) : span.Length - other.Length;

    public static bool Contains<T>(this ReadOnlySpan<T> span, T value) => Search.First(span, value) >= 0;
    public static bool Contains<T>(this ReadOnlySpan<T> span, T value, IEqualityComparer<T> comparer) => Linq.Enumerable.Contains(span.ToArray(), value, comparer);
    public static bool ContainsAny<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> values) => span.IndexOfAny(values) >= 0;
    public static int IndexOf<T>(this ReadOnlySpan<T> span, T value) => Search.First(span, value);
    public static int LastIndexOf<T>(this ReadOnlySpan<T> span, T value) => Search.Last(span, value);
    public static int IndexOfAny<T>(this ReadOnlySpan<T> span, T value0, T value1) => span.IndexOfAny([value0, value1]);
    public static int IndexOfAny<T>(this ReadOnlySpan<T> span, T value0, T value1, T value2) => span.IndexOfAny([value0, value1, value2]);
    public static int IndexOfAnyExcept<T>(this ReadOnlySpan<T> span, T value) => Search.FirstMatch(span, item => !Same(item, value));
    public static bool ContainsAny<T>(this ReadOnlySpan<T> span, T value0, T value1) => span.IndexOfAny(value0, value1) >= 0;
    public static bool ContainsAnyExcept<T>(this ReadOnlySpan<T> span, T value) => span.IndexOfAnyExcept(value) >= 0;
    public static int LastIndexOfAnyExcept<T>(this ReadOnlySpan<T> span, T value) => Search.LastMatch(span, item => !Same(item, value));
    public static int LastIndexOfAny<T>(this ReadOnlySpan<T> span, T value0, T value1) => Math.Max(span.LastIndexOf(value0), span.LastIndexOf(value1));
    public static int BinarySearch<T>(this ReadOnlySpan<T> span, IComparable<T> comparable) => span.BinarySearch<T, IComparable<T>>(comparable);

    public static int BinarySearch<T, TComparable>(this ReadOnlySpan<T> span, TComparable comparable) where TComparable : IComparable<T> =>
        Search.Binary(span, 0, span.Length, default, Comparer<T>.Create((item, _) => -comparable.CompareTo(item)));

    public static int IndexOfAny<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> values)
    {
        for (int i = 0; i < span.Length; i++)
            if (values.Contains(span[i])) return i;
        return -1;
    }

    public static int IndexOf<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value)
    {
        for (int i = 0; i <= span.Length - value.Length; i++)
            if (span[i..].StartsWith(value)) return i;
        return -1;
    }

    public static int LastIndexOf<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value)
    {
        for (int i = span.Length - value.Length; i >= 0; i--)
            if (span[i..].StartsWith(value)) return i;
        return -1;
    }

    public static int Count<T>(this ReadOnlySpan<T> span, T value)
    {
        int count = 0;
        foreach (T item in span)
            if (Same(item, value)) count++;
        return count;
    }

    public static bool SequenceEqual<T>(this Span<T> span, ReadOnlySpan<T> other) => ((ReadOnlySpan<T>)span).SequenceEqual(other);
    public static bool StartsWith<T>(this Span<T> span, ReadOnlySpan<T> value) => ((ReadOnlySpan<T>)span).StartsWith(value);
    public static bool Contains<T>(this Span<T> span, T value) => Search.First(span, value) >= 0;
    public static int IndexOf<T>(this Span<T> span, T value) => Search.First(span, value);
    public static int LastIndexOf<T>(this Span<T> span, T value) => Search.Last(span, value);

    public static bool Overlaps<T>(this Span<T> span, ReadOnlySpan<T> other) => ((ReadOnlySpan<T>)span).Overlaps(other);

    public static bool Overlaps<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other)
    {
        long distance = Unsafe.ByteOffset(in span._reference, in other._reference), size = Unsafe.SizeOf<T>();
        return !span.IsEmpty && !other.IsEmpty && distance < span.Length * size && -distance < other.Length * size;
    }

    public static void Reverse<T>(this Span<T> span)
    {
        for (int low = 0, high = span.Length - 1; low < high; low++, high--) (span[low], span[high]) = (span[high], span[low]);
    }

    public static void Replace<T>(this Span<T> span, T oldValue, T newValue)
    {
        foreach (ref T item in span)
            if (Same(item, oldValue)) item = newValue;
    }

    public static void Sort<T>(this Span<T> span) => span.Sort(Search.By<T>(null));
    public static void Sort<T>(this Span<T> span, Comparison<T> comparison) => Sorter<T, T>.Sort(span, default, comparison);
    public static void Sort<T, TComparer>(this Span<T> span, TComparer comparer) where TComparer : IComparer<T> => span.Sort(Search.By(comparer));
    public static void Sort<TKey, TValue>(this Span<TKey> keys, Span<TValue> items) => Sorter<TKey, TValue>.Sort(keys, items, Search.By<TKey>(null));

    public static bool Equals(this ReadOnlySpan<char> span, ReadOnlySpan<char> other, StringComparison comparisonType) => span.ToString().Equals(other.ToString(), comparisonType);
    public static int CompareTo(this ReadOnlySpan<char> span, ReadOnlySpan<char> other, StringComparison comparisonType) => string.Compare(span.ToString(), other.ToString(), comparisonType);
    public static bool Contains(this ReadOnlySpan<char> span, ReadOnlySpan<char> value, StringComparison comparisonType) => span.IndexOf(value, comparisonType) >= 0;
    public static int IndexOf(this ReadOnlySpan<char> span, ReadOnlySpan<char> value, StringComparison comparisonType) => span.ToString().IndexOf(value.ToString(), comparisonType);
    public static bool StartsWith(this ReadOnlySpan<char> span, ReadOnlySpan<char> value, StringComparison comparisonType) => span.ToString().StartsWith(value.ToString(), comparisonType);
    public static bool EndsWith(this ReadOnlySpan<char> span, ReadOnlySpan<char> value, StringComparison comparisonType) => span.ToString().EndsWith(value.ToString(), comparisonType);
    public static int ToUpperInvariant(this ReadOnlySpan<char> source, Span<char> destination) => source.ToString().ToUpper().TryCopyTo(destination) ? source.Length : -1;
    public static int ToLowerInvariant(this ReadOnlySpan<char> source, Span<char> destination) => source.ToString().ToLower().TryCopyTo(destination) ? source.Length : -1;
    public static bool IsWhiteSpace(this ReadOnlySpan<char> span) => span.TrimStart().IsEmpty;

    public static ReadOnlySpan<char> Trim(this ReadOnlySpan<char> span) => span.TrimStart().TrimEnd();
    public static Span<char> Trim(this Span<char> span) => ((ReadOnlySpan<char>)span).Trim() is var kept ? new(ref kept._reference, kept.Length) : default;
    public static ReadOnlySpan<char> TrimStart(this ReadOnlySpan<char> span) => span.TrimStart([]);
    public static ReadOnlySpan<char> TrimEnd(this ReadOnlySpan<char> span) => span.TrimEnd([]);
    public static ReadOnlySpan<char> Trim(this ReadOnlySpan<char> span, char trimChar) => span.TrimStart(trimChar).TrimEnd(trimChar);
    public static ReadOnlySpan<char> TrimStart(this ReadOnlySpan<char> span, char trimChar) => span.TrimStart(trimChar.ToString());
    public static ReadOnlySpan<char> TrimEnd(this ReadOnlySpan<char> span, char trimChar) => span.TrimEnd(trimChar.ToString());
    public static ReadOnlySpan<char> Trim(this ReadOnlySpan<char> span, ReadOnlySpan<char> trimChars) => span.TrimStart(trimChars).TrimEnd(trimChars);
    static bool IsTrimmed(char c, ReadOnlySpan<char> trimChars) => trimChars.IsEmpty ? char.IsWhiteSpace(c) : trimChars.Contains(c);

    public static ReadOnlySpan<char> TrimStart(this ReadOnlySpan<char> span, ReadOnlySpan<char> trimChars)
    {
        while (!span.IsEmpty && IsTrimmed(span[0], trimChars)) span = span[1..];
        return span;
    }

    public static ReadOnlySpan<char> TrimEnd(this ReadOnlySpan<char> span, ReadOnlySpan<char> trimChars)
    {
        while (!span.IsEmpty && IsTrimmed(span[^1], trimChars)) span = span[..^1];
        return span;
    }

    public static SpanSplitEnumerator<T> Split<T>(this ReadOnlySpan<T> source, T separator) => new(source, new[] { separator });
    public static SpanSplitEnumerator<T> Split<T>(this ReadOnlySpan<T> source, ReadOnlySpan<T> separator) => new(source, separator);

    public ref struct SpanSplitEnumerator<T> : IDisposable
    {
        readonly ReadOnlySpan<T> source, separator;
        int next;

        internal SpanSplitEnumerator(ReadOnlySpan<T> source, ReadOnlySpan<T> separator) { this.source = source; this.separator = separator; }
        public SpanSplitEnumerator<T> GetEnumerator() => this;
        public Range Current { get; private set; }
        void IDisposable.Dispose() { }

        public bool MoveNext()
        {
            if (next > source.Length) return false;
            int found = separator.IsEmpty ? -1 : source[next..].IndexOf(separator);
            Current = next..(found < 0 ? source.Length : next + found);
            next = found < 0 ? int.MaxValue : next + found + separator.Length;
            return true;
        }
    }
}

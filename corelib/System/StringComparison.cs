// Comparing and searching strings. A culture affects only their order: equality and searches are ordinal.
using System.Collections;
using System.Collections.Generic;

namespace System;

public enum StringComparison { CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase }

public sealed partial class String
{
    [MethodImpl(InternalCall)] static extern int Collate(string a, string b, bool ignoreCase);
    [MethodImpl(InternalCall)] extern int Find(string value, int startIndex);
    [MethodImpl(InternalCall)] static extern int FindUnit(ref char first, int length, char value);

    static bool IgnoresCase(StringComparison comparison) => ((int)comparison & 1) != 0;
    static string Fold(string text, StringComparison comparison) => IgnoresCase(comparison) ? text?.ToUpper() : text;
    static string Required(string value) => value ?? throw new ArgumentNullException(nameof(value));

    public static int Compare(string strA, string strB) => Compare(strA, strB, StringComparison.CurrentCulture);
    public static int Compare(string strA, string strB, bool ignoreCase) => Compare(strA, strB, ignoreCase ? StringComparison.CurrentCultureIgnoreCase : 0);

    public static int Compare(string strA, string strB, StringComparison comparisonType) =>
        comparisonType >= StringComparison.Ordinal || strA is null || strB is null
            ? CompareOrdinal(Fold(strA, comparisonType), Fold(strB, comparisonType))
            : Collate(strA, strB, IgnoresCase(comparisonType));

    static string Clip(string text, int start, int length) => text?.Substring(start, Math.Min(length, text.Length - start));
    public static int Compare(string strA, int indexA, string strB, int indexB, int length) => Compare(Clip(strA, indexA, length), Clip(strB, indexB, length));
    public static int CompareOrdinal(string strA, int indexA, string strB, int indexB, int length) => CompareOrdinal(Clip(strA, indexA, length), Clip(strB, indexB, length));

    public static int Compare(string strA, int indexA, string strB, int indexB, int length, StringComparison comparisonType) =>
        Compare(Clip(strA, indexA, length), Clip(strB, indexB, length), comparisonType);

    public static bool Equals(string a, string b, StringComparison comparisonType) => Fold(a, comparisonType) == Fold(b, comparisonType);
    public bool Equals(string value, StringComparison comparisonType) => Equals(this, value, comparisonType);
    public int GetHashCode(StringComparison comparisonType) => Fold(this, comparisonType).GetHashCode();

    public bool Contains(char value) => IndexOf(value) >= 0;
    public bool Contains(string value) => IndexOf(value) >= 0;
    public bool Contains(char value, StringComparison comparisonType) => IndexOf(value, comparisonType) >= 0;
    public bool Contains(string value, StringComparison comparisonType) => IndexOf(value, comparisonType) >= 0;
    public bool StartsWith(char value) => Length > 0 && this[0] == value;
    public bool EndsWith(char value) => Length > 0 && this[Length - 1] == value;
    public bool StartsWith(string value) => StartsWith(value, StringComparison.Ordinal);
    public bool EndsWith(string value) => EndsWith(value, StringComparison.Ordinal);
    public bool StartsWith(string value, StringComparison comparisonType) => Required(value).Length <= Length && HasAt(0, value, comparisonType);
    public bool EndsWith(string value, StringComparison comparisonType) => Required(value).Length <= Length && HasAt(Length - value.Length, value, comparisonType);

    bool HasAt(int start, string value, StringComparison comparison)
    {
        if (IgnoresCase(comparison)) return value.Equals(Substring(start, value.Length), comparison);
        for (int i = 0; i < value.Length; i++)
            if (this[start + i] != value[i]) return false;
        return true;
    }

    int Start(int startIndex) => (uint)startIndex <= (uint)Length ? startIndex
        : throw new ArgumentOutOfRangeException(nameof(startIndex), "Index was out of range. Must be non-negative and less than or equal to the size of the collection.");

    public int IndexOf(char value) => IndexOf(value, 0);
    public int IndexOf(char value, int startIndex) => Search.From(Start(startIndex), FindUnit(ref Unsafe.Add(ref _firstChar, startIndex), Length - startIndex, value));
    public int IndexOf(char value, int startIndex, int count) => Search.From(startIndex, this.AsSpan(startIndex, count).IndexOf(value));
    public int IndexOf(char value, StringComparison comparisonType) => IndexOf(value.ToString(), comparisonType);
    public int IndexOf(string value) => IndexOf(value, 0);
    public int IndexOf(string value, int startIndex) => Find(Required(value), Start(startIndex));
    public int IndexOf(string value, int startIndex, int count) => this[..(startIndex + count)].IndexOf(value, startIndex);
    public int IndexOf(string value, StringComparison comparisonType) => IndexOf(value, 0, comparisonType);
    public int IndexOf(string value, int startIndex, StringComparison comparisonType) => Fold(this, comparisonType).IndexOf(Fold(value, comparisonType), startIndex);
    public int IndexOfAny(char[] anyOf) => IndexOfAny(anyOf, 0);
    public int IndexOfAny(char[] anyOf, int startIndex) => Search.From(startIndex, this.AsSpan(Start(startIndex)).IndexOfAny(anyOf));

    public int LastIndexOf(char value) => Search.Last(Units, value);
    public int LastIndexOf(char value, int startIndex) => Length == 0 ? -1 : Search.Last(Units[..(startIndex + 1)], value);
    public int LastIndexOf(string value) => this.AsSpan().LastIndexOf(Required(value).AsSpan());
    public int LastIndexOf(string value, int startIndex) => this[..Math.Min(Start(startIndex) + 1, Length)].LastIndexOf(value);
    public int LastIndexOf(string value, StringComparison comparisonType) => Fold(this, comparisonType).LastIndexOf(Fold(value, comparisonType));
    public int LastIndexOfAny(char[] anyOf) => Search.LastMatch<char>(Units, c => Array.IndexOf(anyOf, c) >= 0);
}

public abstract class StringComparer : IComparer<string>, IEqualityComparer<string>, IComparer
{
    public static StringComparer Ordinal { get; } = FromComparison(StringComparison.Ordinal);
    public static StringComparer OrdinalIgnoreCase { get; } = FromComparison(StringComparison.OrdinalIgnoreCase);
    public static StringComparer InvariantCulture { get; } = FromComparison(StringComparison.InvariantCulture);
    public static StringComparer InvariantCultureIgnoreCase { get; } = FromComparison(StringComparison.InvariantCultureIgnoreCase);
    public static StringComparer CurrentCulture => InvariantCulture;
    public static StringComparer CurrentCultureIgnoreCase => InvariantCultureIgnoreCase;
    public static StringComparer FromComparison(StringComparison comparisonType) => new Standard(comparisonType);

    public abstract int Compare(string x, string y);
    public abstract bool Equals(string x, string y);
    public abstract int GetHashCode(string obj);
    public int Compare(object x, object y) => Compare((string)x, (string)y);

    sealed class Standard(StringComparison comparison) : StringComparer
    {
        public override int Compare(string x, string y) => string.Compare(x, y, comparison);
        public override bool Equals(string x, string y) => string.Equals(x, y, comparison);
        public override int GetHashCode(string obj) => obj.GetHashCode(comparison);
    }
}

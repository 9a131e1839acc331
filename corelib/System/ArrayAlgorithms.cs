using System.Collections;
using System.Collections.Generic;

namespace System;

public abstract partial class Array : IList
{
    public static int MaxLength => 0x7FFFFFC7;

    static ReadOnlySpan<T> All<T>(T[] array) => array ?? throw new ArgumentNullException(nameof(array));

    /// Unlike a Span's constructor, accepts an array of a derived element type.
    static Span<T> Part<T>(T[] array, int index, int length)
    {
        Items.CheckRange(index, length, All(array).Length);
        return new Span<T>(ref All(array)[index..]._reference, length);
    }

    static Span<T> Whole<T>(T[] array) => Part(array, 0, All(array).Length);

    public static void Fill<T>(T[] array, T value) => Whole(array).Fill(value);
    public static void Fill<T>(T[] array, T value, int startIndex, int count) => Part(array, startIndex, count).Fill(value);
    public static void Reverse<T>(T[] array) => Whole(array).Reverse();
    public static void Reverse<T>(T[] array, int index, int length) => Part(array, index, length).Reverse();

    public static void Sort<T>(T[] array) => Whole(array).Sort();
    public static void Sort<T>(T[] array, IComparer<T> comparer) => Sort(array, Search.By(comparer));
    public static void Sort<T>(T[] array, Comparison<T> comparison) => Whole(array).Sort(comparison);
    public static void Sort<T>(T[] array, int index, int length) => Part(array, index, length).Sort();
    public static void Sort<T>(T[] array, int index, int length, IComparer<T> comparer) => Part(array, index, length).Sort(Search.By(comparer));
    public static void Sort<TKey, TValue>(TKey[] keys, TValue[] items) => Sort(keys, items, null);

    public static void Sort<TKey, TValue>(TKey[] keys, TValue[] items, IComparer<TKey> comparer) =>
        Sorter<TKey, TValue>.Sort(Whole(keys), items == null ? default : Part(items, 0, keys.Length), Search.By(comparer));

    public static int BinarySearch<T>(T[] array, T value) => BinarySearch(array, value, null);
    public static int BinarySearch<T>(T[] array, T value, IComparer<T> comparer) => BinarySearch(array, 0, All(array).Length, value, comparer);
    public static int BinarySearch<T>(T[] array, int index, int length, T value) => BinarySearch(array, index, length, value, null);
    public static int BinarySearch<T>(T[] array, int index, int length, T value, IComparer<T> comparer) => Search.Binary(All(array), index, length, value, comparer);

    public static int IndexOf<T>(T[] array, T value) => Search.First(All(array), value);
    public static int IndexOf<T>(T[] array, T value, int startIndex) => Search.From(startIndex, Search.First(All(array)[startIndex..], value));
    public static int IndexOf<T>(T[] array, T value, int startIndex, int count) => Search.From(startIndex, Search.First(All(array).Slice(startIndex, count), value));
    public static int LastIndexOf<T>(T[] array, T value) => Search.Last(All(array), value);
    public static int LastIndexOf<T>(T[] array, T value, int startIndex) => Search.Last(All(array)[..(startIndex + 1)], value);
    public static bool Exists<T>(T[] array, Predicate<T> match) => FindIndex(array, match) >= 0;
    public static bool TrueForAll<T>(T[] array, Predicate<T> match) => Search.FirstMatch(All(array), match, wanted: false) < 0;
    public static int FindIndex<T>(T[] array, Predicate<T> match) => Search.FirstMatch(All(array), match);
    public static int FindIndex<T>(T[] array, int startIndex, Predicate<T> match) => Search.From(startIndex, Search.FirstMatch(All(array)[startIndex..], match));
    public static int FindLastIndex<T>(T[] array, Predicate<T> match) => Search.LastMatch(All(array), match);
    public static T Find<T>(T[] array, Predicate<T> match) => FindIndex(array, match) is >= 0 and var index ? array[index] : default;
    public static T FindLast<T>(T[] array, Predicate<T> match) => FindLastIndex(array, match) is >= 0 and var index ? array[index] : default;
    public static T[] FindAll<T>(T[] array, Predicate<T> match) => new List<T>(array).FindAll(match).ToArray();
    public static void ForEach<T>(T[] array, Action<T> action) { foreach (T item in All(array)) action(item); }
    public static Collections.ObjectModel.ReadOnlyCollection<T> AsReadOnly<T>(T[] array) => new(array);

    public static TOutput[] ConvertAll<TInput, TOutput>(TInput[] array, Converter<TInput, TOutput> converter)
    {
        var converted = new TOutput[All(array).Length];
        for (int i = 0; i < array.Length; i++) converted[i] = converter(array[i]);
        return converted;
    }

    // Without their element type, arrays are worked on as boxes, and count from their lower bound.
    public static int IndexOf(Array array, object value) => IndexOf(array, value, First(array));
    public static int IndexOf(Array array, object value, int startIndex) => IndexOf(array, value, startIndex, First(array) + array.Length - startIndex);
    public static int IndexOf(Array array, object value, int startIndex, int count) => Found(array, startIndex, Search.First(Boxed(array, startIndex, count), value));
    public static int LastIndexOf(Array array, object value) => Found(array, First(array), Search.Last(Boxed(array, First(array), array.Length), value));
    public static int BinarySearch(Array array, object value) => BinarySearch(array, value, null);
    public static int BinarySearch(Array array, object value, IComparer comparer) => BinarySearch(array, First(array), array.Length, value, comparer);
    public static int BinarySearch(Array array, int index, int length, object value) => BinarySearch(array, index, length, value, null);
    public static void Reverse(Array array) => Reverse(array, First(array), array.Length);
    public static void Sort(Array array) => Sort(array, null, null);
    public static void Sort(Array array, IComparer comparer) => Sort(array, null, comparer);
    public static void Sort(Array array, int index, int length) => Sort(array, null, index, length, null);
    public static void Sort(Array array, int index, int length, IComparer comparer) => Sort(array, null, index, length, comparer);
    public static void Sort(Array keys, Array items) => Sort(keys, items, null);
    public static void Sort(Array keys, Array items, IComparer comparer) => Sort(keys, items, First(keys), keys.Length, comparer);
    public static void Sort(Array keys, Array items, int index, int length) => Sort(keys, items, index, length, null);

    public static int BinarySearch(Array array, int index, int length, object value, IComparer comparer)
    {
        int found = BinarySearch<object>(Boxed(array, index, length), value, ForObjects(comparer));
        return found >= 0 ? index + found : ~(index + ~found);
    }

    public static void Reverse(Array array, int index, int length)
    {
        object[] boxed = Boxed(array, index, length);
        Reverse<object>(boxed);
        boxed.CopyTo(array, index);
    }

    public static void Sort(Array keys, Array items, int index, int length, IComparer comparer)
    {
        object[] boxedKeys = Boxed(keys, index, length), boxedItems = items == null ? null : Boxed(items, index, length);
        Sort<object, object>(boxedKeys, boxedItems, ForObjects(comparer));
        boxedKeys.CopyTo(keys, index);
        boxedItems?.CopyTo(items, index);
    }

    static int First(Array array) => (array ?? throw new ArgumentNullException(nameof(array))).GetLowerBound(0);
    static int Found(Array array, int start, int found) => found < 0 ? First(array) - 1 : start + found;
    static IComparer<object> ForObjects(IComparer comparer) => comparer == null ? null : Comparer<object>.Create(comparer.Compare);

    static object[] Boxed(Array array, int index, int length)
    {
        Items.CheckRange(index - First(array), length, array.Length);
        if (array.Rank != 1) throw new RankException("Only single dimension arrays are supported here.");
        var boxed = new object[length];
        Copy(array, index, boxed, 0, length);
        return boxed;
    }

    int ICollection.Count => Length;
    public object SyncRoot => this;
    public bool IsSynchronized => false;
    public bool IsFixedSize => true;
    public bool IsReadOnly => false;
    object IList.this[int index] { get => GetValue(index); set => SetValue(value, index); }
    int IList.IndexOf(object value) => IndexOf(this, value);
    void IList.Clear() => Clear(this);
    int IList.Add(object value) => throw Items.FixedSize();
    void IList.Insert(int index, object value) => throw Items.FixedSize();
    void IList.Remove(object value) => throw Items.FixedSize();
    void IList.RemoveAt(int index) => throw Items.FixedSize();
}

/// The generic interfaces of every `T[]`. The runtime finds these by name, and `this` is the array.
sealed class SZArrayHelper
{
    T[] Self<T>() => Unsafe.As<T[]>(this);

    int get_Count<T>() => Self<T>().Length;
    bool get_IsReadOnly<T>() => true;
    T get_Item<T>(int index) => Self<T>()[Checked<T>(index)];
    void set_Item<T>(int index, T value) => Self<T>()[Checked<T>(index)] = value;
    bool Contains<T>(T value) => IndexOf(value) >= 0;
    int IndexOf<T>(T value) => Array.IndexOf(Self<T>(), value);
    void CopyTo<T>(T[] array, int index) => Self<T>().CopyTo(array, index);
    IEnumerator<T> GetEnumerator<T>() => new Enumerator<T>(Self<T>());

    void Add<T>(T value) => throw Items.FixedSize();
    void Clear<T>() => throw Items.ReadOnly();
    void Insert<T>(int index, T value) => throw Items.FixedSize();
    bool Remove<T>(T value) => throw Items.FixedSize();
    void RemoveAt<T>(int index) => throw Items.FixedSize();

    int Checked<T>(int index)
    {
        if ((uint)index >= (uint)Self<T>().Length) Items.ThrowBadIndex();
        return index;
    }

    sealed class Enumerator<T>(T[] array) : IEnumerator<T>
    {
        int index = -1;
        public bool MoveNext() => index < array.Length && ++index < array.Length;
        object IEnumerator.Current => Current;
        public void Reset() => index = -1;
        public void Dispose() { }

        public T Current => (uint)index < (uint)array.Length ? array[index]
            : throw new InvalidOperationException(index < 0 ? "Enumeration has not started. Call MoveNext." : "Enumeration already finished.");
    }
}

namespace System.Collections.Generic;

/// What the collections have in common: their checks, their errors and how they grow.
static class Items
{
    internal static void ThrowBadIndex() =>
        throw new ArgumentOutOfRangeException("index", "Index was out of range. Must be non-negative and less than the size of the collection.");

    internal static void ThrowModified() => throw new InvalidOperationException("Collection was modified; enumeration operation may not execute.");
    internal static Exception ReadOnly() => new NotSupportedException("Collection is read-only.");
    internal static Exception FixedSize() => new NotSupportedException("Collection was of a fixed size.");
    internal static Exception NoSuchKey(object key) => new KeyNotFoundException("The given key '" + key + "' was not present in the dictionary.");

    internal static int NonNegative(int value, [CallerArgumentExpression(nameof(value))] string name = null) =>
        value >= 0 ? value : throw new ArgumentOutOfRangeException(name, "Non-negative number required.");

    internal static void CheckRange(int index, int count, int length)
    {
        if (length - NonNegative(index) < NonNegative(count))
            throw new ArgumentException("Offset and length were out of bounds for the array or count is greater than the number of elements from index to the end of the source collection.");
    }

    internal static T[] Allocate<T>(int capacity) => NonNegative(capacity) == 0 ? Array.Empty<T>() : new T[capacity];
    internal static int Grown(int capacity, int needed) => Math.Max(capacity == 0 ? 4 : 2 * capacity, needed);

    internal static void CopyTo<T>(IEnumerable<T> items, int count, T[] array, int index)
    {
        ArgumentNullException.ThrowIfNull(array);
        if (array.Length - NonNegative(index) < count)
            throw new ArgumentException("Destination array is not long enough to copy all the items in the collection. Check array index and length.");
        foreach (T item in items) array[index++] = item;
    }
}

public static class CollectionExtensions
{
    public static void AddRange<T>(this List<T> list, params ReadOnlySpan<T> source) => list.InsertRange(list.Count, source);
    public static void InsertRange<T>(this List<T> list, int index, params ReadOnlySpan<T> source) => source.CopyTo(list.Open(index, source.Length));
    public static void CopyTo<T>(this List<T> list, Span<T> destination) => list.Span.CopyTo(destination);
    public static ObjectModel.ReadOnlyCollection<T> AsReadOnly<T>(this IList<T> list) => new(list);
    public static TValue GetValueOrDefault<TKey, TValue>(this IReadOnlyDictionary<TKey, TValue> dictionary, TKey key) => dictionary.GetValueOrDefault(key, default);

    public static TValue GetValueOrDefault<TKey, TValue>(this IReadOnlyDictionary<TKey, TValue> dictionary, TKey key, TValue defaultValue) =>
        dictionary.TryGetValue(key, out TValue value) ? value : defaultValue;

    public static bool TryAdd<TKey, TValue>(this IDictionary<TKey, TValue> dictionary, TKey key, TValue value)
    {
        if (dictionary.ContainsKey(key)) return false;
        dictionary.Add(key, value);
        return true;
    }
}

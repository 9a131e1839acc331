namespace System.Collections.Generic;

/// An introsort. It is not stable, and it makes the choices that .NET's makes, so that equal keys
/// end up in the same order. `items` is empty, or moves along with the keys.
readonly ref struct Sorter<TKey, TItem>
{
    const int SmallPartition = 16;
    readonly Span<TKey> keys;
    readonly Span<TItem> items;
    readonly Comparison<TKey> compare;

    Sorter(Span<TKey> keys, Span<TItem> items, Comparison<TKey> compare) { this.keys = keys; this.items = items; this.compare = compare; }

    internal static void Sort(Span<TKey> keys, Span<TItem> items, Comparison<TKey> comparison)
    {
        ArgumentNullException.ThrowIfNull(comparison);
        try
        {
            new Sorter<TKey, TItem>(keys, items, comparison).Sort(0, keys.Length - 1, 2 * (Numerics.BitOperations.Log2((uint)keys.Length) + 1));
        }
        catch (Exception error)
        {
            throw new InvalidOperationException("Failed to compare two elements in the array.", error);
        }
    }

    void Sort(int low, int high, int depthLeft)
    {
        for (; high - low >= SmallPartition; depthLeft--)
        {
            if (depthLeft == 0) { HeapSort(low, high - low + 1); return; }
            int pivot = Partition(low, high);
            Sort(pivot + 1, high, depthLeft - 1);
            high = pivot - 1;
        }
        if (high - low == 1) Order(low, high);
        else if (high - low == 2) Order(low, low + 1, high);
        else InsertionSort(low, high);
    }

    int Partition(int low, int high)
    {
        int middle = low + (high - low) / 2, left = low, right = high - 1;
        Order(low, middle, high);
        TKey pivot = keys[middle];
        Swap(middle, right);
        while (left < right)
        {
            do left++; while (compare(keys[left], pivot) < 0);
            do right--; while (compare(pivot, keys[right]) < 0);
            if (left < right) Swap(left, right);
        }
        Swap(left, high - 1);
        return left;
    }

    void InsertionSort(int low, int high)
    {
        for (int next = low + 1; next <= high; next++)
            for (int at = next; at > low && compare(keys[at], keys[at - 1]) < 0; at--) Swap(at, at - 1);
    }

    void HeapSort(int low, int count)
    {
        for (int node = count / 2; node >= 1; node--) SiftDown(low - 1, node, count);
        for (; count > 1; count--)
        {
            Swap(low, low + count - 1);
            SiftDown(low - 1, 1, count - 1);
        }
    }

    /// Nodes count from 1, and node n is at `origin + n`.
    void SiftDown(int origin, int node, int count)
    {
        for (int child; (child = 2 * node) <= count; node = child)
        {
            if (child < count && compare(keys[origin + child], keys[origin + child + 1]) < 0) child++;
            if (compare(keys[origin + node], keys[origin + child]) >= 0) return;
            Swap(origin + node, origin + child);
        }
    }

    void Order(int a, int b, int c) { Order(a, b); Order(a, c); Order(b, c); }
    void Order(int a, int b) { if (compare(keys[a], keys[b]) > 0) Swap(a, b); }

    void Swap(int a, int b)
    {
        (keys[a], keys[b]) = (keys[b], keys[a]);
        if (!items.IsEmpty) (items[a], items[b]) = (items[b], items[a]);
    }
}

/// Searches that arrays, lists and spans share.
static class Search
{
    internal static Comparison<T> By<T>(IComparer<T> comparer) => (comparer ?? Comparer<T>.Default).Compare;

    /// An index in the whole, from one in the part that begins at `start`.
    internal static int From(int start, int found) => found < 0 ? found : start + found;

    /// The complement of where `value` would go, if it is not there.
    internal static int Binary<T>(ReadOnlySpan<T> items, int index, int count, T value, IComparer<T> comparer)
    {
        Items.CheckRange(index, count, items.Length);
        comparer ??= Comparer<T>.Default;
        int low = index, high = index + count - 1;
        while (low <= high)
        {
            int middle = low + (high - low) / 2, order = comparer.Compare(items[middle], value);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    internal static int First<T>(ReadOnlySpan<T> items, T value)
    {
        var comparer = EqualityComparer<T>.Default;
        for (int i = 0; i < items.Length; i++)
            if (comparer.Equals(items[i], value)) return i;
        return -1;
    }

    internal static int Last<T>(ReadOnlySpan<T> items, T value)
    {
        int index = items.Length - 1;
        while (index >= 0 && !EqualityComparer<T>.Default.Equals(items[index], value)) index--;
        return index;
    }

    internal static int FirstMatch<T>(ReadOnlySpan<T> items, Predicate<T> match, bool wanted = true)
    {
        ArgumentNullException.ThrowIfNull(match);
        for (int i = 0; i < items.Length; i++)
            if (match(items[i]) == wanted) return i;
        return -1;
    }

    internal static int LastMatch<T>(ReadOnlySpan<T> items, Predicate<T> match)
    {
        ArgumentNullException.ThrowIfNull(match);
        int index = items.Length - 1;
        while (index >= 0 && !match(items[index])) index--;
        return index;
    }
}

// The operators that order, group and join by a key.
using System.Collections;
using System.Collections.Generic;

namespace System.Linq;

public interface IGrouping<out TKey, out TElement> : IEnumerable<TElement> { TKey Key { get; } }

public interface ILookup<TKey, TElement> : IEnumerable<IGrouping<TKey, TElement>>
{
    int Count { get; }
    IEnumerable<TElement> this[TKey key] { get; }
    bool Contains(TKey key);
}

public interface IOrderedEnumerable<out TElement> : IEnumerable<TElement>
{
    IOrderedEnumerable<TElement> CreateOrderedEnumerable<TKey>(Func<TElement, TKey> keySelector, IComparer<TKey> comparer, bool descending);
}

public static partial class Enumerable
{
    public static IOrderedEnumerable<T> Order<T>(this IEnumerable<T> source) => source.Order(null);
    public static IOrderedEnumerable<T> Order<T>(this IEnumerable<T> source, IComparer<T> comparer) => source.OrderBy(item => item, comparer);
    public static IOrderedEnumerable<T> OrderDescending<T>(this IEnumerable<T> source) => source.OrderByDescending(item => item);
    public static IOrderedEnumerable<T> OrderBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => source.OrderBy(keySelector, null);
    public static IOrderedEnumerable<T> OrderByDescending<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => source.OrderByDescending(keySelector, null);
    public static IOrderedEnumerable<T> ThenBy<T, TKey>(this IOrderedEnumerable<T> source, Func<T, TKey> keySelector) => source.ThenBy(keySelector, null);
    public static IOrderedEnumerable<T> ThenByDescending<T, TKey>(this IOrderedEnumerable<T> source, Func<T, TKey> keySelector) => source.ThenByDescending(keySelector, null);

    public static IOrderedEnumerable<T> OrderBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        new Ordered<T>(source, null).ThenBy(keySelector, comparer);
    public static IOrderedEnumerable<T> OrderByDescending<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        new Ordered<T>(source, null).ThenByDescending(keySelector, comparer);
    public static IOrderedEnumerable<T> ThenBy<T, TKey>(this IOrderedEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        source.CreateOrderedEnumerable(keySelector, comparer, descending: false);
    public static IOrderedEnumerable<T> ThenByDescending<T, TKey>(this IOrderedEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        source.CreateOrderedEnumerable(keySelector, comparer, descending: true);

    public static ILookup<TKey, T> ToLookup<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => source.ToLookup(keySelector, item => item);
    public static ILookup<TKey, TElement> ToLookup<T, TKey, TElement>(this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector) =>
        source.ToLookup(keySelector, elementSelector, null);

    public static ILookup<TKey, TElement> ToLookup<T, TKey, TElement>(
        this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector, IEqualityComparer<TKey> comparer)
    {
        var lookup = new Lookup<TKey, TElement>(comparer);
        foreach (T item in Required(source)) lookup.Add(keySelector(item), elementSelector(item));
        return lookup;
    }

    public static IEnumerable<IGrouping<TKey, T>> GroupBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => Later(() => source.ToLookup(keySelector));
    public static IEnumerable<IGrouping<TKey, T>> GroupBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector, IEqualityComparer<TKey> comparer) =>
        Later(() => source.ToLookup(keySelector, item => item, comparer));
    public static IEnumerable<IGrouping<TKey, TElement>> GroupBy<T, TKey, TElement>(this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector) =>
        Later(() => source.ToLookup(keySelector, elementSelector));
    public static IEnumerable<TResult> GroupBy<T, TKey, TResult>(this IEnumerable<T> source, Func<T, TKey> keySelector, Func<TKey, IEnumerable<T>, TResult> resultSelector) =>
        source.GroupBy(keySelector).Select(group => resultSelector(group.Key, group));
    public static IEnumerable<KeyValuePair<TKey, int>> CountBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector, IEqualityComparer<TKey> keyComparer = null) =>
        source.GroupBy(keySelector, keyComparer).Select(group => KeyValuePair.Create(group.Key, group.Count()));

    public static IEnumerable<TResult> Join<TOuter, TInner, TKey, TResult>(this IEnumerable<TOuter> outer, IEnumerable<TInner> inner,
        Func<TOuter, TKey> outerKeySelector, Func<TInner, TKey> innerKeySelector, Func<TOuter, TInner, TResult> resultSelector) =>
        outer.GroupJoin(inner, outerKeySelector, innerKeySelector, ValueTuple.Create).SelectMany(pair => pair.Item2, (pair, match) => resultSelector(pair.Item1, match));

    public static IEnumerable<TResult> GroupJoin<TOuter, TInner, TKey, TResult>(this IEnumerable<TOuter> outer, IEnumerable<TInner> inner,
        Func<TOuter, TKey> outerKeySelector, Func<TInner, TKey> innerKeySelector, Func<TOuter, IEnumerable<TInner>, TResult> resultSelector) => Later(() =>
    {
        var lookup = inner.ToLookup(innerKeySelector);
        return outer.Select(item => resultSelector(item, outerKeySelector(item) is { } key ? lookup[key] : Empty<TInner>()));
    });

    /// `orderOf` works out the keys of some items, and gives a comparison of their indices.
    sealed class Ordered<T>(IEnumerable<T> source, Func<T[], Comparison<int>> orderOf) : IOrderedEnumerable<T>
    {
        public IOrderedEnumerable<T> CreateOrderedEnumerable<TKey>(Func<T, TKey> keySelector, IComparer<TKey> comparer, bool descending) => new Ordered<T>(source, items =>
        {
            Comparison<int> earlier = orderOf?.Invoke(items);
            Comparison<TKey> compare = Search.By(comparer);
            TKey[] keys = items.Select(keySelector).ToArray();
            return (a, b) => earlier?.Invoke(a, b) is int order and not 0 ? order : descending ? compare(keys[b], keys[a]) : compare(keys[a], keys[b]);
        });

        public IEnumerator<T> GetEnumerator()
        {
            T[] items = source.ToArray();
            Comparison<int> compare = orderOf(items);
            int[] indices = Range(0, items.Length).ToArray();
            Array.Sort(indices, (a, b) => compare(a, b) is not 0 and var order ? order : a - b);
            return indices.Select(index => items[index]).GetEnumerator();
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    sealed class Lookup<TKey, TElement>(IEqualityComparer<TKey> comparer) : ILookup<TKey, TElement>
    {
        HashTable<TKey, Grouping> groups = new(comparer);

        internal void Add(TKey key, TElement element) => (groups.FindOrAdd(key, out _) ??= new(key)).Add(element);
        public int Count => groups.Count;
        public bool Contains(TKey key) => groups.Find(key) >= 0;
        public IEnumerable<TElement> this[TKey key] => groups.Find(key) is >= 0 and var index ? groups.Entries[index].Value : Empty<TElement>();
        public IEnumerator<IGrouping<TKey, TElement>> GetEnumerator() => Range(0, Count).Select(index => groups.Entries[index].Value).GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        sealed class Grouping(TKey key) : List<TElement>, IGrouping<TKey, TElement>
        {
            public TKey Key => key;
        }
    }
}

// The operators that give a sequence, one item at a time as it is asked for.
using System.Collections;
using System.Collections.Generic;

namespace System.Linq;

public static partial class Enumerable
{
    public static IEnumerable<T> Empty<T>() => Array.Empty<T>();
    public static IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> source) => source;
    public static IEnumerable<T> Repeat<T>(T element, int count) => Range(0, count).Select(_ => element);

    public static IEnumerable<int> Range(int start, int count)
    {
        return count >= 0 && (long)start + count - 1 <= int.MaxValue ? Numbers(start, count) : throw new ArgumentOutOfRangeException(nameof(count));
        static IEnumerable<int> Numbers(int next, int left) { while (left-- > 0) yield return next++; }
    }

    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, bool> predicate)
    {
        foreach (T item in Required(source))
            if (predicate(item)) yield return item;
    }

    public static IEnumerable<TResult> Select<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector)
    {
        foreach (T item in Required(source)) yield return selector(item);
    }

    public static IEnumerable<TResult> Select<T, TResult>(this IEnumerable<T> source, Func<T, int, TResult> selector)
    {
        int index = 0;
        foreach (T item in Required(source)) yield return selector(item, index++);
    }

    public static IEnumerable<TResult> SelectMany<T, TResult>(this IEnumerable<T> source, Func<T, IEnumerable<TResult>> selector)
    {
        foreach (T item in Required(source))
            foreach (TResult inner in selector(item)) yield return inner;
    }

    public static IEnumerable<TResult> SelectMany<T, TResult>(this IEnumerable<T> source, Func<T, int, IEnumerable<TResult>> selector) =>
        source.Select(selector).SelectMany(inner => inner);

    public static IEnumerable<TResult> SelectMany<T, TCollection, TResult>(
        this IEnumerable<T> source, Func<T, IEnumerable<TCollection>> collectionSelector, Func<T, TCollection, TResult> resultSelector) =>
        source.SelectMany(item => collectionSelector(item).Select(inner => resultSelector(item, inner)));

    public static IEnumerable<(int Index, T Item)> Index<T>(this IEnumerable<T> source) => source.Select((item, index) => (index, item));
    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, int, bool> predicate) =>
        source.Index().Where(pair => predicate(pair.Item, pair.Index)).Select(pair => pair.Item);
    public static IEnumerable<T> Concat<T>(this IEnumerable<T> first, IEnumerable<T> second) => new[] { first, second }.SelectMany(part => part);
    public static IEnumerable<T> Append<T>(this IEnumerable<T> source, T element) => source.Concat(new[] { element });
    public static IEnumerable<T> Prepend<T>(this IEnumerable<T> source, T element) => new[] { element }.Concat(source);
    public static IEnumerable<TResult> OfType<TResult>(this IEnumerable source) => Objects(source).Where(item => item is TResult).Select(item => (TResult)item);
    public static IEnumerable<TResult> Cast<TResult>(this IEnumerable source) => source as IEnumerable<TResult> ?? Objects(source).Select(item => (TResult)item);
    static IEnumerable<object> Objects(IEnumerable source) { foreach (object item in source) yield return item; }

    /// Makes a sequence anew each time that it is enumerated.
    static IEnumerable<T> Later<T>(Func<IEnumerable<T>> make) => Range(0, 1).SelectMany(_ => make());

    public static IEnumerable<T> Take<T>(this IEnumerable<T> source, int count)
    {
        if (count <= 0) yield break;
        foreach (T item in Required(source))
        {
            yield return item;
            if (--count == 0) break;
        }
    }

    public static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate)
    {
        foreach (T item in Required(source))
        {
            if (!predicate(item)) break;
            yield return item;
        }
    }

    public static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate) => Later(() =>
    {
        bool started = false;
        return source.Where(item => started = started || !predicate(item));
    });

    public static IEnumerable<T> Skip<T>(this IEnumerable<T> source, int count) => source.Where((_, index) => index >= count);
    public static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> source, Func<T, int, bool> predicate) =>
        source.Index().TakeWhile(pair => predicate(pair.Item, pair.Index)).Select(pair => pair.Item);
    public static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> source, Func<T, int, bool> predicate) =>
        source.Index().SkipWhile(pair => predicate(pair.Item, pair.Index)).Select(pair => pair.Item);
    public static IEnumerable<T> Take<T>(this IEnumerable<T> source, Range range) =>
        Later(() => source.ToArray() is var all ? all.Take(range.End.GetOffset(all.Length)).Skip(range.Start.GetOffset(all.Length)) : null);
    public static IEnumerable<T> TakeLast<T>(this IEnumerable<T> source, int count) => source.Reverse().Take(count).Reverse();
    public static IEnumerable<T> SkipLast<T>(this IEnumerable<T> source, int count) => source.Reverse().Skip(count).Reverse();
    public static IEnumerable<T> Reverse<T>(this T[] source) => source.AsEnumerable().Reverse();
    public static IEnumerable<T> Reverse<T>(this IEnumerable<T> source) => Later(() => new Stack<T>(Required(source)));
    public static IEnumerable<T> DefaultIfEmpty<T>(this IEnumerable<T> source) => source.DefaultIfEmpty(default);
    public static IEnumerable<T> DefaultIfEmpty<T>(this IEnumerable<T> source, T defaultValue) => Later(() => source.ToArray() is [_, ..] all ? all : [defaultValue]);

    public static IEnumerable<T[]> Chunk<T>(this IEnumerable<T> source, int size)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(size, 1, nameof(size));
        var chunk = new List<T>();
        foreach (T item in Required(source))
        {
            chunk.Add(item);
            if (chunk.Count < size) continue;
            yield return chunk.ToArray();
            chunk.Clear();
        }
        if (chunk.Count > 0) yield return chunk.ToArray();
    }

    public static IEnumerable<(TFirst First, TSecond Second)> Zip<TFirst, TSecond>(this IEnumerable<TFirst> first, IEnumerable<TSecond> second) =>
        first.Zip(second, ValueTuple.Create);

    public static IEnumerable<TResult> Zip<TFirst, TSecond, TResult>(this IEnumerable<TFirst> first, IEnumerable<TSecond> second, Func<TFirst, TSecond, TResult> resultSelector)
    {
        using var left = first.GetEnumerator();
        using var right = second.GetEnumerator();
        while (left.MoveNext() && right.MoveNext()) yield return resultSelector(left.Current, right.Current);
    }

    public static IEnumerable<T> Distinct<T>(this IEnumerable<T> source) => source.Distinct(null);
    public static IEnumerable<T> Distinct<T>(this IEnumerable<T> source, IEqualityComparer<T> comparer) => Later(() => source.Where(new HashSet<T>(comparer).Add));
    public static IEnumerable<T> Union<T>(this IEnumerable<T> first, IEnumerable<T> second) => first.Concat(second).Distinct();
    public static IEnumerable<T> Intersect<T>(this IEnumerable<T> first, IEnumerable<T> second) => Later(() => first.Where(second.ToHashSet().Remove));
    public static IEnumerable<T> Except<T>(this IEnumerable<T> first, IEnumerable<T> second) => Later(() => first.Where(second.ToHashSet().Add));
    public static IEnumerable<T> Union<T>(this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer) => first.Concat(second).Distinct(comparer);
    public static IEnumerable<T> Intersect<T>(this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer) => Later(() => first.Where(second.ToHashSet(comparer).Remove));
    public static IEnumerable<T> Except<T>(this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer) => Later(() => first.Where(second.ToHashSet(comparer).Add));

    public static IEnumerable<T> DistinctBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => Later(() =>
    {
        var seen = new HashSet<TKey>();
        return source.Where(item => seen.Add(keySelector(item)));
    });
}

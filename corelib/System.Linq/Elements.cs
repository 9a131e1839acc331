// The operators that run at once, and give an element, an answer or a collection.
using System.Collections.Generic;

namespace System.Linq;

public static partial class Enumerable
{
    static IEnumerable<T> Required<T>(IEnumerable<T> source) => source ?? throw new ArgumentNullException(nameof(source));
    static Exception NoElements() => new InvalidOperationException("Sequence contains no elements");
    static Exception NoMatch() => new InvalidOperationException("Sequence contains no matching element");

    static bool TryFirst<T>(IEnumerable<T> source, Func<T, bool> predicate, out T found)
    {
        foreach (T item in Required(source))
            if (predicate == null || predicate(item)) { found = item; return true; }
        found = default;
        return false;
    }

    static bool TryLast<T>(IEnumerable<T> source, Func<T, bool> predicate, out T found) => TryFirst(source.Reverse(), predicate, out found);

    static bool TrySingle<T>(IEnumerable<T> source, Func<T, bool> predicate, out T found)
    {
        T[] matches = (predicate == null ? source : source.Where(predicate)).Take(2).ToArray();
        if (matches.Length == 2) throw new InvalidOperationException("Sequence contains more than one " + (predicate == null ? "element" : "matching element"));
        return TryFirst(matches, null, out found);
    }

    public static T First<T>(this IEnumerable<T> source) => TryFirst(source, null, out T found) ? found : throw NoElements();
    public static T First<T>(this IEnumerable<T> source, Func<T, bool> predicate) => TryFirst(source, predicate, out T found) ? found : throw NoMatch();
    public static T FirstOrDefault<T>(this IEnumerable<T> source) => source.FirstOrDefault(null, default);
    public static T FirstOrDefault<T>(this IEnumerable<T> source, T defaultValue) => source.FirstOrDefault(null, defaultValue);
    public static T FirstOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.FirstOrDefault(predicate, default);
    public static T FirstOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate, T defaultValue) => TryFirst(source, predicate, out T found) ? found : defaultValue;
    public static T Last<T>(this IEnumerable<T> source) => source is IList<T> and [.., var last] || TryLast(source, null, out last) ? last : throw NoElements();
    public static T Last<T>(this IEnumerable<T> source, Func<T, bool> predicate) => TryLast(source, predicate, out T found) ? found : throw NoMatch();
    public static T LastOrDefault<T>(this IEnumerable<T> source) => source.LastOrDefault(null, default);
    public static T LastOrDefault<T>(this IEnumerable<T> source, T defaultValue) => source.LastOrDefault(null, defaultValue);
    public static T LastOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.LastOrDefault(predicate, default);
    public static T LastOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate, T defaultValue) => TryLast(source, predicate, out T found) ? found : defaultValue;
    public static T Single<T>(this IEnumerable<T> source) => TrySingle(source, null, out T found) ? found : throw NoElements();
    public static T Single<T>(this IEnumerable<T> source, Func<T, bool> predicate) => TrySingle(source, predicate, out T found) ? found : throw NoMatch();
    public static T SingleOrDefault<T>(this IEnumerable<T> source) => source.SingleOrDefault(null);
    public static T SingleOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate) => TrySingle(source, predicate, out T found) ? found : default;
    public static T ElementAt<T>(this IEnumerable<T> source, Index index) => source.ToList()[index];
    public static T ElementAtOrDefault<T>(this IEnumerable<T> source, int index) => index < 0 ? default : source.Skip(index).FirstOrDefault();

    public static T ElementAt<T>(this IEnumerable<T> source, int index) =>
        source is IList<T> list ? list[index] : index >= 0 && TryFirst(source.Skip(index), null, out T found) ? found : throw new ArgumentOutOfRangeException(nameof(index));

    public static bool Any<T>(this IEnumerable<T> source) => TryFirst(source, null, out _);
    public static bool Any<T>(this IEnumerable<T> source, Func<T, bool> predicate) => TryFirst(source, predicate, out _);
    public static bool All<T>(this IEnumerable<T> source, Func<T, bool> predicate) => !source.Any(item => !predicate(item));
    public static bool Contains<T>(this IEnumerable<T> source, T value) => source is ICollection<T> collection ? collection.Contains(value) : source.Contains(value, null);
    public static bool Contains<T>(this IEnumerable<T> source, T value, IEqualityComparer<T> comparer) => source.Any(item => (comparer ?? EqualityComparer<T>.Default).Equals(item, value));
    public static bool SequenceEqual<T>(this IEnumerable<T> first, IEnumerable<T> second) => first.SequenceEqual(second, null);

    public static bool SequenceEqual<T>(this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer)
    {
        using IEnumerator<T> mine = first.GetEnumerator(), theirs = second.GetEnumerator();
        while (mine.MoveNext())
            if (!theirs.MoveNext() || !(comparer ?? EqualityComparer<T>.Default).Equals(mine.Current, theirs.Current)) return false;
        return !theirs.MoveNext();
    }

    public static bool TryGetNonEnumeratedCount<T>(this IEnumerable<T> source, out int count)
    {
        count = (source as ICollection<T>)?.Count ?? 0;
        return source is ICollection<T>;
    }

    public static T[] ToArray<T>(this IEnumerable<T> source)
    {
        if (source is not ICollection<T> collection) return source.ToList().ToArray();
        var array = new T[collection.Count];
        collection.CopyTo(array, 0);
        return array;
    }

    public static List<T> ToList<T>(this IEnumerable<T> source) => new(Required(source));
    public static HashSet<T> ToHashSet<T>(this IEnumerable<T> source) => new(Required(source));
    public static HashSet<T> ToHashSet<T>(this IEnumerable<T> source, IEqualityComparer<T> comparer) => new(Required(source), comparer);
    public static Dictionary<TKey, TValue> ToDictionary<TKey, TValue>(this IEnumerable<KeyValuePair<TKey, TValue>> source) => new(source);
    public static Dictionary<TKey, TValue> ToDictionary<TKey, TValue>(this IEnumerable<(TKey Key, TValue Value)> source) => source.ToDictionary(pair => pair.Key, pair => pair.Value);
    public static Dictionary<TKey, T> ToDictionary<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => source.ToDictionary(keySelector, item => item);

    public static Dictionary<TKey, T> ToDictionary<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector, IEqualityComparer<TKey> comparer) =>
        source.ToDictionary(keySelector, item => item, comparer);

    public static Dictionary<TKey, TElement> ToDictionary<T, TKey, TElement>(this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector) =>
        source.ToDictionary(keySelector, elementSelector, null);

    public static Dictionary<TKey, TElement> ToDictionary<T, TKey, TElement>(
        this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector, IEqualityComparer<TKey> comparer) =>
        new(source.Select(item => KeyValuePair.Create(keySelector(item), elementSelector(item))), comparer);
}

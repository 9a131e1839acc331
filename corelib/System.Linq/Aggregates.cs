// The operators that reduce a sequence to a number or to an extreme.
using System.Collections.Generic;

namespace System.Linq;

public static partial class Enumerable
{
    public static int Sum(this IEnumerable<int> source) => source.Aggregate((int)0, (sum, item) => checked(sum + item));
    public static int Min(this IEnumerable<int> source) => source.Min<int>();
    public static int Max(this IEnumerable<int> source) => source.Max<int>();
    public static double Average(this IEnumerable<int> source) => Mean(source.Select(item => (double)item));
    public static int Sum<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Sum();
    public static int Min<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Min();
    public static int Max<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Max();
    public static double Average<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Average();

    public static long Sum(this IEnumerable<long> source) => source.Aggregate((long)0, (sum, item) => checked(sum + item));
    public static long Min(this IEnumerable<long> source) => source.Min<long>();
    public static long Max(this IEnumerable<long> source) => source.Max<long>();
    public static double Average(this IEnumerable<long> source) => Mean(source.Select(item => (double)item));
    public static long Sum<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Sum();
    public static long Min<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Min();
    public static long Max<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Max();
    public static double Average<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Average();

    public static float Sum(this IEnumerable<float> source) => (float)source.Aggregate((double)0, (sum, item) => sum + item);
    public static float Min(this IEnumerable<float> source) => source.Min<float>();
    public static float Max(this IEnumerable<float> source) => source.Max<float>();
    public static float Average(this IEnumerable<float> source) => (float)Mean(source.Select(item => (double)item));
    public static float Sum<T>(this IEnumerable<T> source, Func<T, float> selector) => source.Select(selector).Sum();
    public static float Min<T>(this IEnumerable<T> source, Func<T, float> selector) => source.Select(selector).Min();
    public static float Max<T>(this IEnumerable<T> source, Func<T, float> selector) => source.Select(selector).Max();
    public static float Average<T>(this IEnumerable<T> source, Func<T, float> selector) => source.Select(selector).Average();

    public static double Sum(this IEnumerable<double> source) => source.Aggregate((double)0, (sum, item) => sum + item);
    public static double Min(this IEnumerable<double> source) => source.Min<double>();
    public static double Max(this IEnumerable<double> source) => source.Max<double>();
    public static double Average(this IEnumerable<double> source) => Mean(source.Select(item => (double)item));
    public static double Sum<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Sum();
    public static double Min<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Min();
    public static double Max<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Max();
    public static double Average<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Average();

    public static decimal Sum(this IEnumerable<decimal> source) => source.Aggregate(default(decimal), (sum, item) => sum + item);
    public static decimal Min(this IEnumerable<decimal> source) => source.Min<decimal>();
    public static decimal Max(this IEnumerable<decimal> source) => source.Max<decimal>();
    public static decimal Average(this IEnumerable<decimal> source) => source.ToArray() is [_, ..] all ? all.Sum() / all.Length : throw NoElements();
    public static decimal Sum<T>(this IEnumerable<T> source, Func<T, decimal> selector) => source.Select(selector).Sum();
    public static decimal Min<T>(this IEnumerable<T> source, Func<T, decimal> selector) => source.Select(selector).Min();
    public static decimal Max<T>(this IEnumerable<T> source, Func<T, decimal> selector) => source.Select(selector).Max();
    public static decimal Average<T>(this IEnumerable<T> source, Func<T, decimal> selector) => source.Select(selector).Average();

    public static int? Sum(this IEnumerable<int?> source) => source.Sum(item => item ?? 0);
    public static int? Min(this IEnumerable<int?> source) => source.Min<int?>();
    public static int? Max(this IEnumerable<int?> source) => source.Max<int?>();
    static double Mean(IEnumerable<double> source) => source.ToArray() is [_, ..] all ? all.Sum() / all.Length : throw NoElements();

    public static T Min<T>(this IEnumerable<T> source) => source.Min(comparer: null);
    public static T Max<T>(this IEnumerable<T> source) => source.Max(comparer: null);
    public static T Min<T>(this IEnumerable<T> source, IComparer<T> comparer) => Extreme(source, item => item, comparer, -1);
    public static T Max<T>(this IEnumerable<T> source, IComparer<T> comparer) => Extreme(source, item => item, comparer, 1);
    public static TResult Min<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector) => source.Select(selector).Min();
    public static TResult Max<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector) => source.Select(selector).Max();
    public static T MinBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => Extreme(source, keySelector, null, -1);
    public static T MaxBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) => Extreme(source, keySelector, null, 1);

    /// The first item whose key no other exceeds in `direction`. Null keys lose to all others.
    static T Extreme<T, TKey>(IEnumerable<T> source, Func<T, TKey> keyOf, IComparer<TKey> comparer, int direction)
    {
        comparer ??= Comparer<TKey>.Default;
        (bool found, T best, TKey bestKey) = (false, default, default);
        foreach (T item in Required(source))
        {
            TKey key = keyOf(item);
            if (!found || key != null && (bestKey == null || Math.Sign(comparer.Compare(key, bestKey)) == direction)) (found, best, bestKey) = (true, item, key);
        }
        return found || default(T) == null ? best : throw NoElements();
    }

    public static int Count<T>(this IEnumerable<T> source) => source is ICollection<T> collection ? collection.Count : source.Count(_ => true);
    public static int Count<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.Aggregate(0, (count, item) => predicate(item) ? count + 1 : count);
    public static long LongCount<T>(this IEnumerable<T> source) => source.Count();
    public static long LongCount<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.Count(predicate);

    public static TResult Aggregate<T, TAccumulate, TResult>(
        this IEnumerable<T> source, TAccumulate seed, Func<TAccumulate, T, TAccumulate> func, Func<TAccumulate, TResult> resultSelector) =>
        resultSelector(source.Aggregate(seed, func));

    public static TAccumulate Aggregate<T, TAccumulate>(this IEnumerable<T> source, TAccumulate seed, Func<TAccumulate, T, TAccumulate> func)
    {
        foreach (T item in Required(source)) seed = func(seed, item);
        return seed;
    }

    public static T Aggregate<T>(this IEnumerable<T> source, Func<T, T, T> func)
    {
        using IEnumerator<T> items = Required(source).GetEnumerator();
        T result = items.MoveNext() ? items.Current : throw NoElements();
        while (items.MoveNext()) result = func(result, items.Current);
        return result;
    }
}

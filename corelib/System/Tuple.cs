// The tuples that are classes. Each wraps a ValueTuple.
namespace System;

public static class Tuple
{
    public static Tuple<T1> Create<T1>(T1 item1) => new(item1);
    public static Tuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) => new(item1, item2);
    public static Tuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) => new(item1, item2, item3);
    public static Tuple<T1, T2, T3, T4> Create<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4) => new(item1, item2, item3, item4);
    public static Tuple<T1, T2, T3, T4, T5> Create<T1, T2, T3, T4, T5>(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5) => new(item1, item2, item3, item4, item5);
}

public static class TupleExtensions
{
    public static void Deconstruct<T1, T2>(this Tuple<T1, T2> value, out T1 item1, out T2 item2) =>
        (item1, item2) = value.items;
    public static void Deconstruct<T1, T2, T3>(this Tuple<T1, T2, T3> value, out T1 item1, out T2 item2, out T3 item3) =>
        (item1, item2, item3) = value.items;
    public static void Deconstruct<T1, T2, T3, T4>(this Tuple<T1, T2, T3, T4> value, out T1 item1, out T2 item2, out T3 item3, out T4 item4) =>
        (item1, item2, item3, item4) = value.items;
    public static void Deconstruct<T1, T2, T3, T4, T5>(this Tuple<T1, T2, T3, T4, T5> value, out T1 item1, out T2 item2, out T3 item3, out T4 item4, out T5 item5) =>
        (item1, item2, item3, item4, item5) = value.items;
}

public abstract class TupleBase<TItems>(TItems items) : IComparable, ITuple where TItems : struct, IComparable, ITuple
{
    internal TItems items = items;

    public override bool Equals(object obj) => obj is TupleBase<TItems> other && items.Equals(other.items);
    public override int GetHashCode() => items.GetHashCode();
    public override string ToString() => items.ToString();
    int IComparable.CompareTo(object obj) => items.CompareTo(((TupleBase<TItems>)obj)?.items);
    int ITuple.Length => items.Length;
    object ITuple.this[int index] => items[index];
}

public class Tuple<T1>(T1 item1) : TupleBase<ValueTuple<T1>>(new(item1))
{
    public T1 Item1 => items.Item1;
}

public class Tuple<T1, T2>(T1 item1, T2 item2) : TupleBase<ValueTuple<T1, T2>>(new(item1, item2))
{
    public T1 Item1 => items.Item1;
    public T2 Item2 => items.Item2;
}

public class Tuple<T1, T2, T3>(T1 item1, T2 item2, T3 item3) : TupleBase<ValueTuple<T1, T2, T3>>(new(item1, item2, item3))
{
    public T1 Item1 => items.Item1;
    public T2 Item2 => items.Item2;
    public T3 Item3 => items.Item3;
}

public class Tuple<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4) : TupleBase<ValueTuple<T1, T2, T3, T4>>(new(item1, item2, item3, item4))
{
    public T1 Item1 => items.Item1;
    public T2 Item2 => items.Item2;
    public T3 Item3 => items.Item3;
    public T4 Item4 => items.Item4;
}

public class Tuple<T1, T2, T3, T4, T5>(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5) : TupleBase<ValueTuple<T1, T2, T3, T4, T5>>(new(item1, item2, item3, item4, item5))
{
    public T1 Item1 => items.Item1;
    public T2 Item2 => items.Item2;
    public T3 Item3 => items.Item3;
    public T4 Item4 => items.Item4;
    public T5 Item5 => items.Item5;
}

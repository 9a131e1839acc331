using System.Linq;

namespace System.Collections.Generic;

/// The algebra of sets, for HashSet and SortedSet.
public abstract class SetBase<T> : ISet<T>, IReadOnlySet<T>
{
    public abstract int Count { get; }
    public abstract bool Add(T item);
    public abstract bool Remove(T item);
    public abstract bool Contains(T item);
    public abstract void Clear();
    /// Another set that compares as this one does.
    private protected abstract SetBase<T> Like(IEnumerable<T> items);
    private protected abstract IEnumerator<T> Enumerate();

    public void UnionWith(IEnumerable<T> other) { foreach (T item in other) Add(item); }
    public void ExceptWith(IEnumerable<T> other) { foreach (T item in other.ToArray()) Remove(item); }
    public bool IsSubsetOf(IEnumerable<T> other) => Like(other).IsSupersetOf(this);
    public bool IsSupersetOf(IEnumerable<T> other) => other.All(Contains);
    public bool IsProperSubsetOf(IEnumerable<T> other) => Like(other).IsProperSupersetOf(this);
    public bool IsProperSupersetOf(IEnumerable<T> other) => Like(other) is var set && set.Count < Count && IsSupersetOf(set);
    public bool SetEquals(IEnumerable<T> other) => Like(other) is var set && set.Count == Count && IsSupersetOf(set);
    public bool Overlaps(IEnumerable<T> other) => other.Any(Contains);
    public int RemoveWhere(Predicate<T> match) => this.ToArray().Count(item => match(item) && Remove(item));

    public void IntersectWith(IEnumerable<T> other)
    {
        SetBase<T> kept = Like(other);
        RemoveWhere(item => !kept.Contains(item));
    }

    public void SymmetricExceptWith(IEnumerable<T> other)
    {
        // Any but another set is added in full before the common items go, which decides the slots.
        SetBase<T> set = Like(other), common = Like([]);
        foreach (T item in set)
            if (other is SetBase<T> ? !Remove(item) && !Add(item) : !Add(item)) common.Add(item);
        RemoveWhere(common.Contains);
    }

    public void CopyTo(T[] array) => CopyTo(array, 0);
    public void CopyTo(T[] array, int arrayIndex) => Items.CopyTo(this, Count, array, arrayIndex);
    void ICollection<T>.Add(T item) => Add(item);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => Enumerate();
    IEnumerator IEnumerable.GetEnumerator() => Enumerate();
}

public class HashSet<T>(IEqualityComparer<T> comparer) : SetBase<T>
{
    HashTable<T, ValueTuple> table = new(comparer);

    public HashSet() : this(comparer: null) { }
    public HashSet(int capacity) : this(capacity, null) { }
    public HashSet(int capacity, IEqualityComparer<T> comparer) : this(comparer) => table.Reserve(capacity);
    public HashSet(IEnumerable<T> collection) : this(collection, null) { }
    public HashSet(IEnumerable<T> collection, IEqualityComparer<T> comparer) : this(comparer) => UnionWith(collection);

    public IEqualityComparer<T> Comparer => table.Comparer;
    public sealed override int Count => table.Count;
    public sealed override bool Add(T item) { table.FindOrAdd(item, out bool existed); return !existed; }
    public sealed override bool Remove(T item) => table.Remove(item, out _);
    public sealed override bool Contains(T item) => table.Find(item) >= 0;
    public sealed override void Clear() => table.Clear();
    public int EnsureCapacity(int capacity) => table.Reserve(capacity);
    public void TrimExcess() => table.Compact();

    public bool TryGetValue(T equalValue, out T actualValue)
    {
        int index = table.Find(equalValue);
        actualValue = index < 0 ? default : table.Entries[index].Key;
        return index >= 0;
    }

    public Enumerator GetEnumerator() => new(this);
    private protected override IEnumerator<T> Enumerate() => GetEnumerator();
    private protected override SetBase<T> Like(IEnumerable<T> items) => new HashSet<T>(items, Comparer);

    public struct Enumerator(HashSet<T> set) : IEnumerator<T>
    {
        readonly int version = set.table.Version;
        int index = -1;

        public T Current { get; private set; }
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => index = -1;
        public void Dispose() { }

        public bool MoveNext()
        {
            bool found = set.table.Advance(ref index, version);
            Current = found ? set.table.Entries[index].Key : default;
            return found;
        }
    }
}

/// A sorted list, so adding and removing take linear time.
public class SortedSet<T>(IComparer<T> comparer) : SetBase<T>
{
    readonly List<T> items = new();

    public SortedSet() : this(comparer: null) { }
    public SortedSet(IEnumerable<T> collection) : this(collection, null) { }
    public SortedSet(IEnumerable<T> collection, IComparer<T> comparer) : this(comparer) => UnionWith(collection);

    public IComparer<T> Comparer { get; } = comparer ?? Comparer<T>.Default;
    public T Min => Count == 0 ? default : items[0];
    public T Max => Count == 0 ? default : items[^1];
    public override int Count => items.Count;
    public override bool Contains(T item) => items.BinarySearch(item, Comparer) >= 0;
    public override void Clear() => items.Clear();
    public IEnumerable<T> Reverse() => Enumerable.Reverse(items);

    public override bool Add(T item)
    {
        int index = items.BinarySearch(item, Comparer);
        if (index < 0) items.Insert(~index, item);
        return index < 0;
    }

    public override bool Remove(T item)
    {
        int index = items.BinarySearch(item, Comparer);
        if (index >= 0) items.RemoveAt(index);
        return index >= 0;
    }

    public Enumerator GetEnumerator() => new(this);
    private protected override IEnumerator<T> Enumerate() => GetEnumerator();
    private protected override SetBase<T> Like(IEnumerable<T> items) => new SortedSet<T>(items, Comparer);

    public struct Enumerator(SortedSet<T> set) : IEnumerator<T>
    {
        List<T>.Enumerator items = set.items.GetEnumerator();
        public T Current => items.Current;
        object IEnumerator.Current => Current;
        public bool MoveNext() => items.MoveNext();
        void IEnumerator.Reset() => this = new(set);
        public void Dispose() { }
    }
}

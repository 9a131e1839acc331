using System.Collections.Generic;

namespace System.Collections.ObjectModel;

public class ReadOnlyCollection<T>(IList<T> list) : IList<T>, IReadOnlyList<T>
{
    public int Count => list.Count;
    public T this[int index] => list[index];
    public bool Contains(T value) => list.Contains(value);
    public int IndexOf(T value) => list.IndexOf(value);
    public void CopyTo(T[] array, int index) => list.CopyTo(array, index);
    public IEnumerator<T> GetEnumerator() => list.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    bool ICollection<T>.IsReadOnly => true;
    T IList<T>.this[int index] { get => list[index]; set => throw Items.ReadOnly(); }
    void ICollection<T>.Add(T item) => throw Items.ReadOnly();
    void ICollection<T>.Clear() => throw Items.ReadOnly();
    bool ICollection<T>.Remove(T item) => throw Items.ReadOnly();
    void IList<T>.Insert(int index, T item) => throw Items.ReadOnly();
    void IList<T>.RemoveAt(int index) => throw Items.ReadOnly();
}

public class ReadOnlyDictionary<TKey, TValue>(IDictionary<TKey, TValue> dictionary) : IReadOnlyDictionary<TKey, TValue>
{
    public int Count => dictionary.Count;
    public TValue this[TKey key] => dictionary[key];
    public bool ContainsKey(TKey key) => dictionary.ContainsKey(key);
    public bool TryGetValue(TKey key, out TValue value) => dictionary.TryGetValue(key, out value);
    public IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator() => dictionary.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => dictionary.Keys;
    IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => dictionary.Values;
}

/// The keys or the values of a dictionary.
public abstract class View<T> : ICollection<T>, IReadOnlyCollection<T>, ICollection
{
    public abstract int Count { get; }
    private protected abstract IEnumerator<T> Enumerate();
    public void CopyTo(T[] array, int index) => Items.CopyTo(this, Count, array, index);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => Enumerate();
    IEnumerator IEnumerable.GetEnumerator() => Enumerate();

    public virtual bool Contains(T item)
    {
        foreach (T mine in this)
            if (EqualityComparer<T>.Default.Equals(mine, item)) return true;
        return false;
    }

    bool ICollection<T>.IsReadOnly => true;
    void ICollection<T>.Add(T item) => throw Items.ReadOnly();
    void ICollection<T>.Clear() => throw Items.ReadOnly();
    bool ICollection<T>.Remove(T item) => throw Items.ReadOnly();
}

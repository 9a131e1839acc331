using System.Collections.ObjectModel;
using System.Linq;

namespace System.Collections.Generic;

/// Two lists in the order of the keys, so adding and removing take linear time.
public abstract class SortedBase<TKey, TValue>(IComparer<TKey> comparer) : IDictionary<TKey, TValue>, IReadOnlyDictionary<TKey, TValue>
{
    private protected readonly List<TKey> keys = new();
    private protected readonly List<TValue> values = new();

    public IComparer<TKey> Comparer { get; } = comparer ?? Comparer<TKey>.Default;
    public int Count => keys.Count;
    private protected int Find(TKey key) => keys.BinarySearch(key ?? throw new ArgumentNullException(nameof(key)), Comparer);

    public TValue this[TKey key]
    {
        get => TryGetValue(key, out TValue value) ? value : throw Items.NoSuchKey(key);
        set
        {
            if (Find(key) is >= 0 and var index) values[index] = value;
            else Add(key, value);
        }
    }

    public void Add(TKey key, TValue value)
    {
        int index = ~Find(key);
        if (index < 0) throw new ArgumentException("An item with the same key has already been added. Key: " + key);
        keys.Insert(index, key);
        values.Insert(index, value);
    }

    public bool TryGetValue(TKey key, out TValue value)
    {
        int index = Find(key);
        value = index < 0 ? default : values[index];
        return index >= 0;
    }

    public bool Remove(TKey key)
    {
        int index = Find(key);
        if (index >= 0) RemoveAt(index);
        return index >= 0;
    }

    public void RemoveAt(int index) { keys.RemoveAt(index); values.RemoveAt(index); }
    public void Clear() { keys.Clear(); values.Clear(); }
    public bool ContainsKey(TKey key) => Find(key) >= 0;
    public bool ContainsValue(TValue value) => values.Contains(value);
    private protected void AddAll(IDictionary<TKey, TValue> dictionary) { foreach (var (key, value) in dictionary) Add(key, value); }

    ICollection<TKey> IDictionary<TKey, TValue>.Keys => keys.AsReadOnly();
    ICollection<TValue> IDictionary<TKey, TValue>.Values => values.AsReadOnly();
    IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => keys.AsReadOnly();
    IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => values.AsReadOnly();
    void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> item) => Add(item.Key, item.Value);
    bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> item) => this.Contains(item, null);
    bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> item) => this.Contains(item, null) && Remove(item.Key);
    public IEnumerator<KeyValuePair<TKey, TValue>> GetEnumerator() => keys.Zip(values, KeyValuePair.Create).GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

public class SortedList<TKey, TValue>(IComparer<TKey> comparer) : SortedBase<TKey, TValue>(comparer)
{
    public SortedList() : this(comparer: null) { }
    public SortedList(IDictionary<TKey, TValue> dictionary) : this() => AddAll(dictionary);

    public IList<TKey> Keys => keys.AsReadOnly();
    public IList<TValue> Values => values.AsReadOnly();
    public int IndexOfKey(TKey key) => Math.Max(Find(key), -1);
    public TKey GetKeyAtIndex(int index) => keys[index];
    public TValue GetValueAtIndex(int index) => values[index];
}

public class SortedDictionary<TKey, TValue>(IComparer<TKey> comparer) : SortedBase<TKey, TValue>(comparer)
{
    public SortedDictionary() : this(comparer: null) { }
    public SortedDictionary(IDictionary<TKey, TValue> dictionary) : this() => AddAll(dictionary);
    public SortedDictionary(IDictionary<TKey, TValue> dictionary, IComparer<TKey> comparer) : this(comparer) => AddAll(dictionary);

    public KeyCollection Keys => new(keys);
    public ValueCollection Values => new(values);
    public new Enumerator GetEnumerator() => new(base.GetEnumerator());

    public struct Enumerator(IEnumerator<KeyValuePair<TKey, TValue>> pairs) : IDisposable
    {
        public KeyValuePair<TKey, TValue> Current => pairs.Current;
        public bool MoveNext() => pairs.MoveNext();
        public void Dispose() { }
    }

    public sealed class KeyCollection(List<TKey> keys) : View<TKey>
    {
        public override int Count => keys.Count;
        public Enumerator GetEnumerator() => new(Enumerate());
        private protected override IEnumerator<TKey> Enumerate() => keys.GetEnumerator();

        public struct Enumerator(IEnumerator<TKey> keys) : IDisposable
        {
            public TKey Current => keys.Current;
            public bool MoveNext() => keys.MoveNext();
            public void Dispose() { }
        }
    }

    public sealed class ValueCollection(List<TValue> values) : View<TValue>
    {
        public override int Count => values.Count;
        public Enumerator GetEnumerator() => new(Enumerate());
        private protected override IEnumerator<TValue> Enumerate() => values.GetEnumerator();

        public struct Enumerator(IEnumerator<TValue> values) : IDisposable
        {
            public TValue Current => values.Current;
            public bool MoveNext() => values.MoveNext();
            public void Dispose() { }
        }
    }
}

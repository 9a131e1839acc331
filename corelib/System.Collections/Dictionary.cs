using System.Collections.ObjectModel;

namespace System.Collections.Generic;

public static class KeyValuePair
{
    public static KeyValuePair<TKey, TValue> Create<TKey, TValue>(TKey key, TValue value) => new(key, value);
}

public readonly struct KeyValuePair<TKey, TValue>(TKey key, TValue value)
{
    public TKey Key => key;
    public TValue Value => value;
    public void Deconstruct(out TKey key, out TValue value) { key = Key; value = Value; }
    public override string ToString() => "[" + key + ", " + value + "]";
}

public class Dictionary<TKey, TValue> : IDictionary<TKey, TValue>, IReadOnlyDictionary<TKey, TValue>, ICollection
{
    internal HashTable<TKey, TValue> table;

    public Dictionary() => table = new(null);
    public Dictionary(IEqualityComparer<TKey> comparer) => table = new(comparer);
    public Dictionary(int capacity) : this(capacity, null) { }
    public Dictionary(int capacity, IEqualityComparer<TKey> comparer) : this(comparer) => table.Reserve(capacity);
    public Dictionary(IDictionary<TKey, TValue> dictionary) : this(dictionary, null) { }
    public Dictionary(IDictionary<TKey, TValue> dictionary, IEqualityComparer<TKey> comparer) : this(collection: dictionary, comparer) { }
    public Dictionary(IEnumerable<KeyValuePair<TKey, TValue>> collection) : this(collection, null) { }

    public Dictionary(IEnumerable<KeyValuePair<TKey, TValue>> collection, IEqualityComparer<TKey> comparer) : this(comparer)
    {
        foreach (var (key, value) in collection) Add(key, value);
    }

    public int Count => table.Count;
    public IEqualityComparer<TKey> Comparer => table.Comparer;
    public KeyCollection Keys => field ??= new(this);
    public ValueCollection Values => field ??= new(this);

    [MethodImpl(AggressiveInlining)]
    static TKey Checked(TKey key) => key != null ? key : throw new ArgumentNullException(nameof(key));

    public TValue this[TKey key]
    {
        get => table.Find(Checked(key)) is >= 0 and var index ? table.Entries[index].Value : throw Items.NoSuchKey(key);
        set => table.FindOrAdd(Checked(key), out _) = value;
    }

    public bool TryGetValue(TKey key, out TValue value)
    {
        int index = table.Find(Checked(key));
        value = index < 0 ? default : table.Entries[index].Value;
        return index >= 0;
    }

    public bool TryAdd(TKey key, TValue value)
    {
        ref TValue slot = ref table.FindOrAdd(Checked(key), out bool existed);
        if (!existed) slot = value;
        return !existed;
    }

    public void Add(TKey key, TValue value)
    {
        if (!TryAdd(key, value)) throw new ArgumentException("An item with the same key has already been added. Key: " + key);
    }

    public bool ContainsKey(TKey key) => table.Find(Checked(key)) >= 0;
    public bool ContainsValue(TValue value) => Values.Contains(value);
    public bool Remove(TKey key) => Remove(key, out _);
    public bool Remove(TKey key, out TValue value) => table.Remove(Checked(key), out value);
    public void Clear() => table.Clear();
    public int EnsureCapacity(int capacity) => table.Reserve(capacity);
    public void TrimExcess() => table.Compact();

    ICollection<TKey> IDictionary<TKey, TValue>.Keys => Keys;
    ICollection<TValue> IDictionary<TKey, TValue>.Values => Values;
    IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => Keys;
    IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => Values;
    bool Holds(KeyValuePair<TKey, TValue> pair) => TryGetValue(pair.Key, out TValue value) && EqualityComparer<TValue>.Default.Equals(value, pair.Value);
    void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> item) => Add(item.Key, item.Value);
    bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> item) => Holds(item);
    bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> item) => Holds(item) && Remove(item.Key);

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator(Dictionary<TKey, TValue> dictionary) : IEnumerator<KeyValuePair<TKey, TValue>>
    {
        readonly int version = dictionary.table.Version;
        int index = -1;

        public KeyValuePair<TKey, TValue> Current { get; private set; }
        object IEnumerator.Current => Current;
        public void Reset() => index = -1;
        public void Dispose() { }

        public bool MoveNext()
        {
            if (!dictionary.table.Advance(ref index, version)) { Current = default; return false; }
            ref var entry = ref dictionary.table.Entries[index];
            Current = new(entry.Key, entry.Value);
            return true;
        }
    }

    public sealed class KeyCollection(Dictionary<TKey, TValue> dictionary) : View<TKey>
    {
        public override int Count => dictionary.Count;
        public override bool Contains(TKey item) => dictionary.ContainsKey(item);
        public Enumerator GetEnumerator() => new(dictionary);
        private protected override IEnumerator<TKey> Enumerate() => GetEnumerator();

        public struct Enumerator(Dictionary<TKey, TValue> dictionary) : IEnumerator<TKey>
        {
            Dictionary<TKey, TValue>.Enumerator pairs = new(dictionary);
            public TKey Current => pairs.Current.Key;
            object IEnumerator.Current => Current;
            public bool MoveNext() => pairs.MoveNext();
            public void Reset() => pairs.Reset();
            public void Dispose() { }
        }
    }

    public sealed class ValueCollection(Dictionary<TKey, TValue> dictionary) : View<TValue>
    {
        public override int Count => dictionary.Count;
        public Enumerator GetEnumerator() => new(dictionary);
        private protected override IEnumerator<TValue> Enumerate() => GetEnumerator();

        public struct Enumerator(Dictionary<TKey, TValue> dictionary) : IEnumerator<TValue>
        {
            Dictionary<TKey, TValue>.Enumerator pairs = new(dictionary);
            public TValue Current => pairs.Current.Value;
            object IEnumerator.Current => Current;
            public bool MoveNext() => pairs.MoveNext();
            public void Reset() => pairs.Reset();
            public void Dispose() { }
        }
    }
}

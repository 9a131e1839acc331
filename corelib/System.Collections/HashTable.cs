namespace System.Collections.Generic;

/// What Dictionary and HashSet are made of. They list their entries in the order of the array, and
/// a new entry takes the slot that was freed last, which gives the order that .NET's have.
struct HashTable<TKey, TValue>(IEqualityComparer<TKey> comparer)
{
    internal struct Entry
    {
        internal TKey Key;
        internal TValue Value;
        internal uint Hash;
        /// The next of its bucket, or of the free list.
        internal int Next;
        internal bool IsLive;
    }

    // A link is an index plus one, so that zero ends a chain.
    int[] buckets;
    int firstFree, shift, used;
    internal Entry[] Entries;
    internal int Count;
    /// Only adding changes it: removing during an enumeration is allowed.
    internal int Version;
    internal readonly IEqualityComparer<TKey> Comparer = comparer ?? EqualityComparer<TKey>.Default;
    /// The key's own methods are then called, which can be inlined.
    readonly bool isDefault = comparer == null;

    /// The multiplication moves every bit's influence to the top bits, which pick the bucket.
    [MethodImpl(AggressiveInlining)]
    uint HashOf(TKey key) => key == null ? 0 : (uint)(isDefault ? key.GetHashCode() : Comparer.GetHashCode(key)) * 0x9E3779B1;

    /// The index of the entry, or -1.
    internal int Find(TKey key) => Count == 0 ? -1 : LinkTo(key, HashOf(key)) - 1;

    /// The link that leads to the key's entry, or else the zero at the end of its chain.
    [MethodImpl(AggressiveInlining)]
    ref int LinkTo(TKey key, uint hash)
    {
        ref int link = ref buckets[hash >> shift];
        while (link != 0)
        {
            ref Entry entry = ref Entries[link - 1];
            if (entry.Hash == hash && (isDefault ? EqualityComparer<TKey>.Default.Equals(entry.Key, key) : Comparer.Equals(entry.Key, key))) break;
            link = ref entry.Next;
        }
        return ref link;
    }

    internal ref TValue FindOrAdd(TKey key, out bool existed)
    {
        uint hash = HashOf(key);
        int index = Count == 0 ? -1 : LinkTo(key, hash) - 1;
        existed = index >= 0;
        if (existed) return ref Entries[index].Value;

        if (firstFree == 0 && used == (Entries?.Length ?? 0)) Reserve(used + 1);
        index = firstFree == 0 ? used++ : firstFree - 1;
        ref Entry entry = ref Entries[index];
        firstFree = entry.Next;
        entry.Key = key;
        entry.Hash = hash;
        entry.IsLive = true;
        Link(index);
        Count++;
        Version++;
        return ref entry.Value;
    }

    void Link(int index)
    {
        ref int bucket = ref buckets[Entries[index].Hash >> shift];
        Entries[index].Next = bucket;
        bucket = index + 1;
    }

    internal int Reserve(int capacity)
    {
        if (Items.NonNegative(capacity) <= (Entries?.Length ?? 0)) return Entries?.Length ?? 0;
        capacity = (int)Numerics.BitOperations.RoundUpToPowerOf2((uint)Math.Max(capacity, 4));
        Array.Resize(ref Entries, capacity);
        buckets = new int[capacity];
        shift = 32 - Numerics.BitOperations.Log2((uint)capacity);
        for (int i = 0; i < used; i++)
            if (Entries[i].IsLive) Link(i);
        return capacity;
    }

    internal bool Remove(TKey key, out TValue value)
    {
        value = default;
        if (Count == 0) return false;
        ref int link = ref LinkTo(key, HashOf(key));
        int found = link;
        if (found == 0) return false;
        ref Entry entry = ref Entries[found - 1];
        value = entry.Value;
        link = entry.Next;
        entry = new Entry { Next = firstFree };
        firstFree = found;
        Count--;
        return true;
    }

    internal void Compact()
    {
        var compact = new HashTable<TKey, TValue>(isDefault ? null : Comparer) { Version = Version };
        for (int index = -1; Advance(ref index, Version);) compact.FindOrAdd(Entries[index].Key, out _) = Entries[index].Value;
        this = compact;
    }

    internal void Clear()
    {
        if (used == 0) return;
        Array.Clear(buckets);
        Array.Clear(Entries, 0, used);
        Count = used = firstFree = 0;
    }

    /// Moves `index` to the next live entry, if there is one.
    internal bool Advance(ref int index, int version)
    {
        if (version != Version) Items.ThrowModified();
        while (index + 1 < used)
            if (Entries[++index].IsLive) return true;
        return false;
    }
}

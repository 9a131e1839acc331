namespace System.Collections.Generic;

public class List<T> : IList<T>, IReadOnlyList<T>, IList
{
    T[] _items;
    int _size, _version;

    public List() => _items = Array.Empty<T>();
    public List(int capacity) => _items = Items.Allocate<T>(capacity);
    public List(IEnumerable<T> collection) : this((collection as ICollection<T>)?.Count ?? 0) => AddRange(collection);

    public int Count => _size;
    internal Span<T> Span => new(_items, 0, _size);

    public int Capacity
    {
        get => _items.Length;
        set
        {
            if (value < _size) throw new ArgumentOutOfRangeException(nameof(value), "capacity was less than the current size.");
            Array.Resize(ref _items, value);
        }
    }

    public T this[int index]
    {
        get
        {
            if ((uint)index >= (uint)_size) Items.ThrowBadIndex();
            return _items[index];
        }
        set
        {
            if ((uint)index >= (uint)_size) Items.ThrowBadIndex();
            _items[index] = value;
            _version++;
        }
    }

    public int EnsureCapacity(int capacity)
    {
        if (Items.NonNegative(capacity) > _items.Length) Capacity = Items.Grown(_items.Length, capacity);
        return _items.Length;
    }

    public void TrimExcess() { if (_size < (int)(_items.Length * 0.9)) Capacity = _size; }

    [MethodImpl(AggressiveInlining)]
    public void Add(T item)
    {
        if (_size == _items.Length) EnsureCapacity(_size + 1);
        _items[_size++] = item;
        _version++;
    }

    /// Moves the items from `index` on up by `count`, and gives the gap.
    internal Span<T> Open(int index, int count)
    {
        if ((uint)index > (uint)_size) throw new ArgumentOutOfRangeException(nameof(index), "Index must be within the bounds of the List.");
        EnsureCapacity(_size + count);
        _size += count;
        _version++;
        Span[index..^count].CopyTo(Span[(index + count)..]);
        return Span.Slice(index, count);
    }

    public void Insert(int index, T item) => Open(index, 1)[0] = item;

    public void AddRange(IEnumerable<T> collection)
    {
        ArgumentNullException.ThrowIfNull(collection);
        if (collection is ICollection<T>) InsertRange(_size, collection);
        else foreach (T item in collection) Add(item);
    }

    public void InsertRange(int index, IEnumerable<T> collection)
    {
        T[] added = Linq.Enumerable.ToArray(collection);
        new ReadOnlySpan<T>(added).CopyTo(Open(index, added.Length));
    }

    public void Clear() => RemoveRange(0, _size);

    public bool Remove(T item)
    {
        int index = IndexOf(item);
        if (index >= 0) RemoveAt(index);
        return index >= 0;
    }

    public void RemoveAt(int index)
    {
        if ((uint)index >= (uint)_size) Items.ThrowBadIndex();
        if (index < _size - 1) Span[(index + 1)..].CopyTo(Span[index..]);
        _items[--_size] = default;
        _version++;
    }

    public void RemoveRange(int index, int count)
    {
        Items.CheckRange(index, count, _size);
        Span[(index + count)..].CopyTo(Span[index..]);
        _size -= count;
        if (RuntimeHelpers.IsReferenceOrContainsReferences<T>()) Array.Clear(_items, _size, count);
        _version++;
    }

    public int RemoveAll(Predicate<T> match)
    {
        int kept = 0;
        foreach (T item in Span)
            if (!match(item)) _items[kept++] = item;
        int removed = _size - kept;
        if (removed > 0) RemoveRange(kept, removed);
        return removed;
    }

    Span<T> Range(int index, int count)
    {
        Items.CheckRange(index, count, _size);
        return Span.Slice(index, count);
    }

    public bool Contains(T item) => IndexOf(item) >= 0;
    public int IndexOf(T item) => Search.First(Span, item);
    public int IndexOf(T item, int index) => Search.From(index, Search.First(Span[index..], item));
    public int LastIndexOf(T item) => Search.Last(Span, item);
    public int IndexOf(T item, int index, int count) => Search.From(index, Search.First(Range(index, count), item));
    public int LastIndexOf(T item, int index) => Search.Last(Range(0, index + 1), item);
    public int FindIndex(int startIndex, int count, Predicate<T> match) => Search.From(startIndex, Search.FirstMatch(Range(startIndex, count), match));
    public int BinarySearch(T item) => BinarySearch(item, null);
    public int BinarySearch(T item, IComparer<T> comparer) => BinarySearch(0, _size, item, comparer);
    public int BinarySearch(int index, int count, T item, IComparer<T> comparer) => Search.Binary(Span, index, count, item, comparer);
    public bool Exists(Predicate<T> match) => FindIndex(match) >= 0;
    public bool TrueForAll(Predicate<T> match) => Search.FirstMatch(Span, match, wanted: false) < 0;
    public int FindIndex(Predicate<T> match) => Search.FirstMatch(Span, match);
    public int FindIndex(int startIndex, Predicate<T> match) => Search.From(startIndex, Search.FirstMatch(Span[startIndex..], match));
    public int FindLastIndex(Predicate<T> match) => Search.LastMatch(Span, match);
    public T Find(Predicate<T> match) => FindIndex(match) is >= 0 and var index ? _items[index] : default;
    public T FindLast(Predicate<T> match) => FindLastIndex(match) is >= 0 and var index ? _items[index] : default;

    public List<T> FindAll(Predicate<T> match)
    {
        var found = new List<T>();
        foreach (T item in Span)
            if (match(item)) found.Add(item);
        return found;
    }

    public List<TOutput> ConvertAll<TOutput>(Converter<T, TOutput> converter) => new(Array.ConvertAll(ToArray(), converter));
    public void ForEach(Action<T> action) { foreach (T item in this) action(item); }

    public void Reverse() => Reverse(0, _size);
    public void Reverse(int index, int count) { Range(index, count).Reverse(); _version++; }
    public void Sort() => Sort(0, _size, null);
    public void Sort(IComparer<T> comparer) => Sort(0, _size, comparer);
    public void Sort(int index, int count, IComparer<T> comparer) { Range(index, count).Sort(Search.By(comparer)); _version++; }
    public void Sort(Comparison<T> comparison) { Span.Sort(comparison); _version++; }

    public T[] ToArray() => Span.ToArray();
    public List<T> GetRange(int index, int count) => new() { _items = Range(index, count).ToArray(), _size = count };
    public List<T> Slice(int start, int length) => GetRange(start, length);
    public ObjectModel.ReadOnlyCollection<T> AsReadOnly() => new(this);
    public void CopyTo(T[] array) => CopyTo(array, 0);
    public void CopyTo(T[] array, int arrayIndex) => CopyTo(0, array, arrayIndex, _size);
    public void CopyTo(int index, T[] array, int arrayIndex, int count) => Array.Copy(_items, index, array, arrayIndex, Range(index, count).Length);

    bool IList.IsFixedSize => false;
    bool IList.IsReadOnly => false;
    object IList.this[int index] { get => this[index]; set => this[index] = (T)value; }
    int IList.Add(object value) { Add((T)value); return _size - 1; }
    int IList.IndexOf(object value) => value is T || value == null && default(T) == null ? IndexOf((T)value) : -1;
    void IList.Insert(int index, object value) => Insert(index, (T)value);
    void IList.Remove(object value) { if (((IList)this).Contains(value)) Remove((T)value); }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public struct Enumerator : IEnumerator<T>
    {
        readonly List<T> list;
        readonly int version;
        int next;

        internal Enumerator(List<T> list) { this.list = list; version = list._version; }
        public T Current { get; private set; }
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => this = new(list);
        public void Dispose() { }

        public bool MoveNext()
        {
            if (version != list._version) Items.ThrowModified();
            if (next >= list._size) { Current = default; return false; }
            Current = list._items[next++];
            return true;
        }
    }
}

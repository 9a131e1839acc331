// The collections of objects that came before generics.
using System.Collections.Generic;
using System.Linq;

namespace System.Collections;

public struct DictionaryEntry(object key, object value)
{
    public object Key { get; set; } = key;
    public object Value { get; set; } = value;
}

/// Lists its entries in the order of a Dictionary, where .NET's goes by their hash codes.
public class Hashtable : IDictionary
{
    readonly Dictionary<object, object> entries = new();

    public virtual int Count => entries.Count;
    public virtual ICollection Keys => entries.Keys;
    public virtual ICollection Values => entries.Values;
    public virtual object this[object key] { get => entries.GetValueOrDefault(key); set => entries[key] = value; }
    public virtual void Add(object key, object value) => entries.Add(key, value);
    public virtual void Clear() => entries.Clear();
    public virtual bool Contains(object key) => entries.ContainsKey(key);
    public virtual bool ContainsKey(object key) => entries.ContainsKey(key);
    public virtual void Remove(object key) => entries.Remove(key);
    IEnumerator IEnumerable.GetEnumerator() => entries.Select(pair => new DictionaryEntry(pair.Key, pair.Value)).GetEnumerator();
}

public class ArrayList : List<object>
{
    public new virtual int Add(object value) => ((IList)this).Add(value);
    public new virtual void Remove(object obj) => base.Remove(obj);
    public new virtual IEnumerator GetEnumerator() => base.GetEnumerator();
}

public class Stack : Stack<object> { public new virtual IEnumerator GetEnumerator() => base.GetEnumerator(); }
public class Queue : Queue<object> { public new virtual IEnumerator GetEnumerator() => base.GetEnumerator(); }

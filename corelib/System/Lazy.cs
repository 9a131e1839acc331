namespace System;

public class Lazy<T>(Func<T> valueFactory)
{
    T value;

    public Lazy() : this(Activator.CreateInstance<T>) { }
    public Lazy(T value) : this(valueFactory: null) => (this.value, IsValueCreated) = (value, true);
    public Lazy(Func<T> valueFactory, bool isThreadSafe) : this(valueFactory) { }

    public bool IsValueCreated { get; private set; }
    public override string ToString() => IsValueCreated ? value.ToString() : "Value is not created.";

    public T Value
    {
        get
        {
            if (!IsValueCreated) (value, IsValueCreated) = (valueFactory(), true);
            return value;
        }
    }
}

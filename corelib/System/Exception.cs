namespace System;

public class Exception
{
    // The runtime sets these by name, on the exceptions that it raises without a constructor.
    string _message;
    Exception _innerException;
    /// A method id in the high half and an IL offset in the low half, innermost frame first.
    long[] _frames;

    public Exception() { }
    public Exception(string message) => _message = message;
    public Exception(string message, Exception innerException) : this(message) => _innerException = innerException;

    public virtual string Message => _message ?? "Exception of type '" + GetType() + "' was thrown.";
    public Exception InnerException => _innerException;
    public int HResult { get; set; }
    public virtual Collections.IDictionary Data => field ??= new Collections.Hashtable();
    public virtual string Source { get; set; }
    public virtual string HelpLink { get; set; }
    public extern virtual string StackTrace { [MethodImpl(InternalCall)] get; }
    public virtual Exception GetBaseException() => _innerException?.GetBaseException() ?? this;
    public new Type GetType() => base.GetType();

    public override string ToString()
    {
        string text = GetType().ToString();
        if (!string.IsNullOrEmpty(Message)) text += ": " + Message;
        if (_innerException != null) text += "\n ---> " + _innerException + "\n   --- End of inner exception stack trace ---";
        return _frames == null ? text : text + "\n" + StackTrace;
    }
}

public class ArgumentException(string message, string paramName, Exception innerException) : SystemException(message, innerException)
{
    public ArgumentException() : this("Value does not fall within the expected range.") { }
    public ArgumentException(string message) : this(message, null, null) { }
    public ArgumentException(string message, string paramName) : this(message, paramName, null) { }
    public ArgumentException(string message, Exception innerException) : this(message, null, innerException) { }

    public static void ThrowIfNullOrEmpty(string argument, [CallerArgumentExpression(nameof(argument))] string paramName = null)
    {
        ArgumentNullException.ThrowIfNull(argument, paramName);
        if (argument.Length == 0) throw new ArgumentException("The value cannot be an empty string.", paramName);
    }

    public static void ThrowIfNullOrWhiteSpace(string argument, [CallerArgumentExpression(nameof(argument))] string paramName = null)
    {
        ArgumentNullException.ThrowIfNull(argument, paramName);
        if (string.IsNullOrWhiteSpace(argument)) throw new ArgumentException("The value cannot be an empty string or composed entirely of whitespace.", paramName);
    }

    public virtual string ParamName => paramName;
    public override string Message => string.IsNullOrEmpty(paramName) ? base.Message : base.Message + " (Parameter '" + paramName + "')";
}

public class ArgumentNullException(string paramName, string message) : ArgumentException(message ?? "Value cannot be null.", paramName)
{
    public ArgumentNullException() : this(null) { }
    public ArgumentNullException(string paramName) : this(paramName, null) { }

    public static void ThrowIfNull(object argument, [CallerArgumentExpression(nameof(argument))] string paramName = null)
    {
        if (argument == null) throw new ArgumentNullException(paramName);
    }
}

public class ArgumentOutOfRangeException(string paramName, string message) : ArgumentException(message, paramName)
{
    public ArgumentOutOfRangeException() : this(null) { }
    public ArgumentOutOfRangeException(string paramName) : this(paramName, "Specified argument was out of the range of valid values.") { }
    public ArgumentOutOfRangeException(string paramName, object actualValue, string message) : this(paramName, message) => ActualValue = actualValue;

    public virtual object ActualValue { get; }
    public override string Message => ActualValue == null ? base.Message : base.Message + "\nActual value was " + ActualValue + ".";

    public static void ThrowIfZero<T>(T value, string paramName) where T : IComparable<T> => Require(value.CompareTo(default) != 0, value, paramName, "be a non-zero value");
    public static void ThrowIfNegative<T>(T value, [CallerArgumentExpression(nameof(value))] string paramName = null) where T : IComparable<T> =>
        Require(value.CompareTo(default) >= 0, value, paramName, "be a non-negative value");
    public static void ThrowIfNegativeOrZero<T>(T value, string paramName) where T : IComparable<T> =>
        Require(value.CompareTo(default) > 0, value, paramName, "be a non-negative and non-zero value");
    public static void ThrowIfGreaterThan<T>(T value, T other, [CallerArgumentExpression(nameof(value))] string paramName = null) where T : IComparable<T> =>
        Require(value.CompareTo(other) <= 0, value, paramName, "be less than or equal to", other);
    public static void ThrowIfGreaterThanOrEqual<T>(T value, T other, string paramName) where T : IComparable<T> =>
        Require(value.CompareTo(other) < 0, value, paramName, "be less than", other);
    public static void ThrowIfLessThan<T>(T value, T other, string paramName) where T : IComparable<T> =>
        Require(value.CompareTo(other) >= 0, value, paramName, "be greater than or equal to", other);
    public static void ThrowIfLessThanOrEqual<T>(T value, T other, string paramName) where T : IComparable<T> =>
        Require(value.CompareTo(other) > 0, value, paramName, "be greater than", other);

    static void Require<T>(bool holds, T value, string name, string rule, T bound)
    {
        if (!holds) Require(holds, value, name, rule + " '" + bound + "'");
    }

    static void Require<T>(bool holds, T value, string name, string rule)
    {
        if (!holds) throw new ArgumentOutOfRangeException(name, value, name + " ('" + value + "') must " + rule + ".");
    }
}

public class ObjectDisposedException(string objectName, string message) : InvalidOperationException(message)
{
    public ObjectDisposedException(string objectName) : this(objectName, "Cannot access a disposed object.") { }

    public string ObjectName => objectName ?? "";
    public override string Message => ObjectName == "" ? base.Message : base.Message + "\nObject name: '" + objectName + "'.";
    public static void ThrowIf(bool condition, object instance) => ThrowIf(condition, instance?.GetType());
    public static void ThrowIf(bool condition, Type type) { if (condition) throw new ObjectDisposedException(type?.FullName); }
}

public class AggregateException(string message, params Exception[] innerExceptions) : Exception(message, innerExceptions is [var first, ..] ? first : null)
{
    public AggregateException(params Exception[] innerExceptions) : this("One or more errors occurred.", innerExceptions) { }
    public AggregateException(Collections.Generic.IEnumerable<Exception> innerExceptions) : this(Linq.Enumerable.ToArray(innerExceptions)) { }
    public AggregateException(string message, Collections.Generic.IEnumerable<Exception> innerExceptions) : this(message, Linq.Enumerable.ToArray(innerExceptions)) { }
    public AggregateException(string message, Exception innerException) : this(message, new[] { innerException }) { }

    public Collections.ObjectModel.ReadOnlyCollection<Exception> InnerExceptions { get; } = new(innerExceptions);
    public override string Message => base.Message + string.Concat(Linq.Enumerable.Select(InnerExceptions, inner => " (" + inner.Message + ")"));
}

public sealed class TypeInitializationException(string fullTypeName, Exception innerException)
    : SystemException("The type initializer for '" + fullTypeName + "' threw an exception.", innerException)
{
    readonly string _typeName = fullTypeName;
    public string TypeName => _typeName;
}

/// Throws from out of line, so that the methods which check stay small enough to inline.
static class ThrowHelper
{
    internal static void ThrowIndexOutOfRange() => throw new IndexOutOfRangeException();
    internal static void ThrowArgumentOutOfRange() => throw new ArgumentOutOfRangeException();

    internal static void CheckRange(int start, int count, int length)
    {
        if ((ulong)(uint)start + (uint)count > (uint)length) ThrowArgumentOutOfRange();
    }
}

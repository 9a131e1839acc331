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

    public virtual string ParamName => paramName;
    public override string Message => string.IsNullOrEmpty(paramName) ? base.Message : base.Message + " (Parameter '" + paramName + "')";
}

public class ArgumentNullException(string paramName, string message) : ArgumentException(message, paramName)
{
    public ArgumentNullException() : this(null) { }
    public ArgumentNullException(string paramName) : this(paramName, "Value cannot be null.") { }

    public static void ThrowIfNull(object argument, [CallerArgumentExpression(nameof(argument))] string paramName = null)
    {
        if (argument == null) throw new ArgumentNullException(paramName);
    }
}

public class ArgumentOutOfRangeException(string paramName, string message) : ArgumentException(message, paramName)
{
    public ArgumentOutOfRangeException() : this(null) { }
    public ArgumentOutOfRangeException(string paramName) : this(paramName, "Specified argument was out of the range of valid values.") { }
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

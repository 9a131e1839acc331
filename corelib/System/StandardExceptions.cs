// The standard exceptions that add only a name and a default message, which is .NET's.
namespace System
{
    public class SystemException(string message, Exception innerException) : Exception(message, innerException)
    {
        public SystemException() : this("System error.") { }
        public SystemException(string message) : this(message, null) { }
    }

    public class ApplicationException(string message, Exception innerException) : Exception(message, innerException)
    {
        public ApplicationException() : this("Error in the application.") { }
        public ApplicationException(string message) : this(message, null) { }
    }

    public class ArithmeticException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public ArithmeticException() : this("Overflow or underflow in the arithmetic operation.") { }
        public ArithmeticException(string message) : this(message, null) { }
    }

    public class DivideByZeroException(string message, Exception innerException) : ArithmeticException(message, innerException)
    {
        public DivideByZeroException() : this("Attempted to divide by zero.") { }
        public DivideByZeroException(string message) : this(message, null) { }
    }

    public class OverflowException(string message, Exception innerException) : ArithmeticException(message, innerException)
    {
        public OverflowException() : this("Arithmetic operation resulted in an overflow.") { }
        public OverflowException(string message) : this(message, null) { }
    }

    public class NotFiniteNumberException(string message, Exception innerException) : ArithmeticException(message, innerException)
    {
        public NotFiniteNumberException() : this("Number encountered was not a finite quantity.") { }
        public NotFiniteNumberException(string message) : this(message, null) { }
    }

    public class NullReferenceException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public NullReferenceException() : this("Object reference not set to an instance of an object.") { }
        public NullReferenceException(string message) : this(message, null) { }
    }

    public class IndexOutOfRangeException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public IndexOutOfRangeException() : this("Index was outside the bounds of the array.") { }
        public IndexOutOfRangeException(string message) : this(message, null) { }
    }

    public class InvalidCastException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public InvalidCastException() : this("Specified cast is not valid.") { }
        public InvalidCastException(string message) : this(message, null) { }
    }

    public class ArrayTypeMismatchException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public ArrayTypeMismatchException() : this("Attempted to access an element as a type incompatible with the array.") { }
        public ArrayTypeMismatchException(string message) : this(message, null) { }
    }

    public class RankException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public RankException() : this("Attempted to operate on an array with the incorrect number of dimensions.") { }
        public RankException(string message) : this(message, null) { }
    }

    public class FormatException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public FormatException() : this("One of the identified items was in an invalid format.") { }
        public FormatException(string message) : this(message, null) { }
    }

    public class InvalidOperationException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public InvalidOperationException() : this("Operation is not valid due to the current state of the object.") { }
        public InvalidOperationException(string message) : this(message, null) { }
    }

    public class InvalidProgramException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public InvalidProgramException() : this("Common Language Runtime detected an invalid program.") { }
        public InvalidProgramException(string message) : this(message, null) { }
    }

    public class BadImageFormatException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public BadImageFormatException() : this("Format of the executable (.exe) or library (.dll) is invalid.") { }
        public BadImageFormatException(string message) : this(message, null) { }
    }

    public class NotImplementedException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public NotImplementedException() : this("The method or operation is not implemented.") { }
        public NotImplementedException(string message) : this(message, null) { }
    }

    public class NotSupportedException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public NotSupportedException() : this("Specified method is not supported.") { }
        public NotSupportedException(string message) : this(message, null) { }
    }

    public class PlatformNotSupportedException(string message, Exception innerException) : NotSupportedException(message, innerException)
    {
        public PlatformNotSupportedException() : this("Operation is not supported on this platform.") { }
        public PlatformNotSupportedException(string message) : this(message, null) { }
    }

    public class OutOfMemoryException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public OutOfMemoryException() : this("Insufficient memory to continue the execution of the program.") { }
        public OutOfMemoryException(string message) : this(message, null) { }
    }

    public class StackOverflowException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public StackOverflowException() : this("Operation caused a stack overflow.") { }
        public StackOverflowException(string message) : this(message, null) { }
    }

    public class AccessViolationException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public AccessViolationException() : this("Attempted to read or write protected memory.") { }
        public AccessViolationException(string message) : this(message, null) { }
    }

    public class TimeoutException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public TimeoutException() : this("The operation has timed out.") { }
        public TimeoutException(string message) : this(message, null) { }
    }

    public class OperationCanceledException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public OperationCanceledException() : this("The operation was canceled.") { }
        public OperationCanceledException(string message) : this(message, null) { }
    }

    public class UnauthorizedAccessException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public UnauthorizedAccessException() : this("Attempted to perform an unauthorized operation.") { }
        public UnauthorizedAccessException(string message) : this(message, null) { }
    }

    public class MemberAccessException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public MemberAccessException() : this("Cannot access member.") { }
        public MemberAccessException(string message) : this(message, null) { }
    }

    public class MethodAccessException(string message, Exception innerException) : MemberAccessException(message, innerException)
    {
        public MethodAccessException() : this("Attempt to access the method failed.") { }
        public MethodAccessException(string message) : this(message, null) { }
    }

    public class FieldAccessException(string message, Exception innerException) : MemberAccessException(message, innerException)
    {
        public FieldAccessException() : this("Attempted to access a field that is not accessible by the caller.") { }
        public FieldAccessException(string message) : this(message, null) { }
    }

    public class MissingMemberException(string message, Exception innerException) : MemberAccessException(message, innerException)
    {
        public MissingMemberException() : this("Attempted to access a missing member.") { }
        public MissingMemberException(string message) : this(message, null) { }
    }

    public class MissingMethodException(string message, Exception innerException) : MissingMemberException(message, innerException)
    {
        public MissingMethodException() : this("Attempted to access a missing method.") { }
        public MissingMethodException(string message) : this(message, null) { }
    }

    public class MissingFieldException(string message, Exception innerException) : MissingMemberException(message, innerException)
    {
        public MissingFieldException() : this("Attempted to access a non-existing field.") { }
        public MissingFieldException(string message) : this(message, null) { }
    }

    public class TypeLoadException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public TypeLoadException() : this("Failure has occurred while loading a type.") { }
        public TypeLoadException(string message) : this(message, null) { }
    }

    public class TypeAccessException(string message, Exception innerException) : TypeLoadException(message, innerException)
    {
        public TypeAccessException() : this("Attempt to access the type failed.") { }
        public TypeAccessException(string message) : this(message, null) { }
    }

    public class InsufficientMemoryException(string message, Exception innerException) : OutOfMemoryException(message, innerException)
    {
        public InsufficientMemoryException() : this("Insufficient memory to continue the execution of the program.") { }
        public InsufficientMemoryException(string message) : this(message, null) { }
    }

    public class InsufficientExecutionStackException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public InsufficientExecutionStackException() : this("Insufficient stack to continue executing the program safely. This can happen from having too many functions on the call stack or function on the stack using too much stack space.") { }
        public InsufficientExecutionStackException(string message) : this(message, null) { }
    }

    public class DataMisalignedException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public DataMisalignedException() : this("A datatype misalignment was detected in a load or store instruction.") { }
        public DataMisalignedException(string message) : this(message, null) { }
    }

    public class DllNotFoundException(string message, Exception innerException) : TypeLoadException(message, innerException)
    {
        public DllNotFoundException() : this("Dll was not found.") { }
        public DllNotFoundException(string message) : this(message, null) { }
    }

    public class EntryPointNotFoundException(string message, Exception innerException) : TypeLoadException(message, innerException)
    {
        public EntryPointNotFoundException() : this("Entry point was not found.") { }
        public EntryPointNotFoundException(string message) : this(message, null) { }
    }

    public class AppDomainUnloadedException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public AppDomainUnloadedException() : this("Attempted to access an unloaded AppDomain.") { }
        public AppDomainUnloadedException(string message) : this(message, null) { }
    }

    public class CannotUnloadAppDomainException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public CannotUnloadAppDomainException() : this("Attempt to unload the AppDomain failed.") { }
        public CannotUnloadAppDomainException(string message) : this(message, null) { }
    }
}

namespace System.Security
{
    public class SecurityException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public SecurityException() : this("Security error.") { }
        public SecurityException(string message) : this(message, null) { }
    }

    public class VerificationException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public VerificationException() : this("Operation could destabilize the runtime.") { }
        public VerificationException(string message) : this(message, null) { }
    }
}

namespace System.Runtime.InteropServices
{
    public class MarshalDirectiveException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public MarshalDirectiveException() : this("Marshaling directives are invalid.") { }
        public MarshalDirectiveException(string message) : this(message, null) { }
    }
}

namespace System.Collections.Generic
{
    public class KeyNotFoundException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public KeyNotFoundException() : this("The given key was not present in the dictionary.") { }
        public KeyNotFoundException(string message) : this(message, null) { }
    }
}

namespace System.Diagnostics
{
    public class UnreachableException(string message, Exception innerException) : Exception(message, innerException)
    {
        public UnreachableException() : this("The program executed an instruction that was thought to be unreachable.") { }
        public UnreachableException(string message) : this(message, null) { }
    }
}

namespace System.IO
{
    public class IOException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public IOException() : this("I/O error occurred.") { }
        public IOException(string message) : this(message, null) { }
    }

    public class FileNotFoundException(string message, Exception innerException) : IOException(message, innerException)
    {
        public FileNotFoundException() : this("Unable to find the specified file.") { }
        public FileNotFoundException(string message) : this(message, null) { }
    }

    public class EndOfStreamException(string message, Exception innerException) : IOException(message, innerException)
    {
        public EndOfStreamException() : this("Attempted to read past the end of the stream.") { }
        public EndOfStreamException(string message) : this(message, null) { }
    }

    public class InvalidDataException(string message, Exception innerException) : SystemException(message, innerException)
    {
        public InvalidDataException() : this("Found invalid data while decoding.") { }
        public InvalidDataException(string message) : this(message, null) { }
    }
}

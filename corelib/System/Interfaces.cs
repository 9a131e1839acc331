namespace System;

public interface IDisposable { void Dispose(); }
public interface ICloneable { object Clone(); }
public interface IComparable { int CompareTo(object obj); }
public interface IComparable<in T> { int CompareTo(T other); }
public interface IEquatable<T> { bool Equals(T other); }
public interface IFormatProvider { object GetFormat(Type formatType); }
public interface IFormattable { string ToString(string format, IFormatProvider formatProvider); }
public interface IParsable<TSelf> { static abstract TSelf Parse(string s, IFormatProvider provider); static abstract bool TryParse(string s, IFormatProvider provider, out TSelf result); }
public interface ISpanFormattable : IFormattable { bool TryFormat(Span<char> destination, out int charsWritten, ReadOnlySpan<char> format, IFormatProvider provider); }
public interface IAsyncResult { }
public interface IObserver<in T> { void OnNext(T value); void OnError(Exception error); void OnCompleted(); }
public interface IObservable<out T> { IDisposable Subscribe(IObserver<T> observer); }
public interface IProgress<in T> { void Report(T value); }

namespace System;

/// A call through a delegate passes `_target` as `this` to the code at `_methodPtr`.
///
/// | kind       | _target     | _methodPtr                       | _methodPtrAux |
/// | closed     | first value | the method                       | 0             |
/// | open       | itself      | a stub that drops `this`         | the method    |
/// | multicast  | itself      | a stub that walks the list       | 0             |
public abstract class Delegate : ICloneable
{
    internal object _target;
    internal Delegate[] _invocationList;
    internal nint _methodPtr;
    internal nint _methodPtrAux;

    /// The body of every delegate type's constructor.
    [MethodImpl(InternalCall)] extern void Construct(object target, nint method);
    [MethodImpl(InternalCall)] extern nint MulticastStub();

    public object Target => _invocationList != null ? _invocationList[_invocationList.Length - 1].Target : _methodPtrAux != 0 ? null : _target;
    public virtual object Clone() => MemberwiseClone();
    public virtual Delegate[] GetInvocationList() => (Delegate[])_invocationList?.Clone() ?? new[] { this };
    public bool HasSingleTarget => _invocationList == null;
    public static Delegate Combine(params Delegate[] delegates) => Linq.Enumerable.Aggregate(delegates, (Delegate)null, Combine);
    public static Delegate Combine(params ReadOnlySpan<Delegate> delegates) => Combine(delegates.ToArray());

    public static Delegate Combine(Delegate a, Delegate b)
    {
        if (a is null || b is null) return a ?? b;
        RequireSameType(a, b);
        Delegate[] first = a.GetInvocationList(), second = b.GetInvocationList();
        var both = new Delegate[first.Length + second.Length];
        first.CopyTo(both, 0);
        second.CopyTo(both, first.Length);
        return FromList(both);
    }

    /// Takes out the last run of `source`'s list that equals `value`'s.
    public static Delegate Remove(Delegate source, Delegate value)
    {
        if (source is null || value is null) return source;
        RequireSameType(source, value);
        Delegate[] list = source.GetInvocationList(), run = value.GetInvocationList();
        for (int start = list.Length - run.Length; start >= 0; start--)
        {
            if (!Matches(list, start, run)) continue;
            var rest = new Delegate[list.Length - run.Length];
            Array.Copy(list, rest, start);
            Array.Copy(list, start + run.Length, rest, start, rest.Length - start);
            return FromList(rest);
        }
        return source;
    }

    public static Delegate RemoveAll(Delegate source, Delegate value) => Remove(source, value) is var rest && (object)rest != source ? RemoveAll(rest, value) : rest;

    static void RequireSameType(Delegate a, Delegate b)
    {
        if (a.GetType() != b.GetType()) throw new ArgumentException("Delegates must be of the same type.");
    }

    static Delegate FromList(Delegate[] list)
    {
        if (list.Length < 2) return list.Length == 0 ? null : list[0];
        var multicast = (Delegate)list[0].MemberwiseClone();
        multicast._target = multicast;
        multicast._invocationList = list;
        multicast._methodPtr = multicast.MulticastStub();
        multicast._methodPtrAux = 0;
        return multicast;
    }

    static bool Matches(Delegate[] list, int start, Delegate[] run)
    {
        for (int i = 0; i < run.Length; i++)
        {
            Delegate a = list[start + i], b = run[i];
            if (a.Target != b.Target || a._methodPtr != b._methodPtr || a._methodPtrAux != b._methodPtrAux) return false;
        }
        return true;
    }

    public override bool Equals(object obj)
    {
        if (obj is not Delegate other || other.GetType() != GetType()) return false;
        Delegate[] mine = GetInvocationList(), theirs = other.GetInvocationList();
        return mine.Length == theirs.Length && Matches(mine, 0, theirs);
    }

    public override int GetHashCode() => (_methodPtr ^ _methodPtrAux).GetHashCode();
    public static bool operator ==(Delegate d1, Delegate d2) => Equals(d1, d2);
    public static bool operator !=(Delegate d1, Delegate d2) => !Equals(d1, d2);
}

public abstract class MulticastDelegate : Delegate
{
    public static bool operator ==(MulticastDelegate d1, MulticastDelegate d2) => Equals(d1, d2);
    public static bool operator !=(MulticastDelegate d1, MulticastDelegate d2) => !Equals(d1, d2);
    public sealed override bool Equals(object obj) => base.Equals(obj);
    public sealed override int GetHashCode() => base.GetHashCode();
}

public delegate void Action();
public delegate void Action<in T>(T obj);
public delegate void Action<in T1, in T2>(T1 arg1, T2 arg2);
public delegate void Action<in T1, in T2, in T3>(T1 arg1, T2 arg2, T3 arg3);
public delegate void Action<in T1, in T2, in T3, in T4>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
public delegate void Action<in T1, in T2, in T3, in T4, in T5>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5);
public delegate void Action<in T1, in T2, in T3, in T4, in T5, in T6>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6);
public delegate void Action<in T1, in T2, in T3, in T4, in T5, in T6, in T7>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6, T7 arg7);
public delegate void Action<in T1, in T2, in T3, in T4, in T5, in T6, in T7, in T8>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6, T7 arg7, T8 arg8);
public delegate TResult Func<out TResult>();
public delegate TResult Func<in T, out TResult>(T arg);
public delegate TResult Func<in T1, in T2, out TResult>(T1 arg1, T2 arg2);
public delegate TResult Func<in T1, in T2, in T3, out TResult>(T1 arg1, T2 arg2, T3 arg3);
public delegate TResult Func<in T1, in T2, in T3, in T4, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4);
public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5);
public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, in T6, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6);
public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, in T6, in T7, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6, T7 arg7);
public delegate TResult Func<in T1, in T2, in T3, in T4, in T5, in T6, in T7, in T8, out TResult>(T1 arg1, T2 arg2, T3 arg3, T4 arg4, T5 arg5, T6 arg6, T7 arg7, T8 arg8);
public delegate bool Predicate<in T>(T obj);
public delegate int Comparison<in T>(T x, T y);
public delegate void AsyncCallback(IAsyncResult ar);
public delegate TOutput Converter<in TInput, out TOutput>(TInput input);
public delegate void EventHandler(object sender, EventArgs e);
public delegate void EventHandler<TEventArgs>(object sender, TEventArgs e);

public class EventArgs
{
    public static readonly EventArgs Empty = new();
}

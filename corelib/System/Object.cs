// The roots of the type system.
global using System.Runtime.CompilerServices;
global using static System.Runtime.CompilerServices.MethodImplOptions;

namespace System;

public class Object
{
    public Object() { }

    // The order of these four gives them the vtable slots that they have in .NET.
    ~Object() { }
    public virtual string ToString() => GetType().ToString();
    public virtual bool Equals(object obj) => this == obj;
    public virtual int GetHashCode() => RuntimeHelpers.GetHashCode(this);

    public Type GetType() => KnownType() ?? MakeType();
    /// Null until the first use of the type's object.
    [MethodImpl(InternalCall)] extern Type KnownType();
    [MethodImpl(InternalCall)] extern Type MakeType();
    [MethodImpl(InternalCall)] protected internal extern object MemberwiseClone();

    public static bool ReferenceEquals(object objA, object objB) => objA == objB;
    public static bool Equals(object objA, object objB) => objA == objB || objA != null && objB != null && objA.Equals(objB);
}

public abstract class ValueType
{
    public override string ToString() => GetType().ToString();

    public override bool Equals(object obj)
    {
        if (obj == null || obj.GetType() != GetType()) return false;
        for (int i = 0; i < FieldCount(); i++)
            if (!Equals(BoxField(i), ((ValueType)obj).BoxField(i))) return false;
        return true;
    }

    public override int GetHashCode()
    {
        int hash = 0;
        for (int i = 0; i < FieldCount(); i++) hash = hash * 31 + (BoxField(i)?.GetHashCode() ?? 0);
        return hash;
    }

    [MethodImpl(InternalCall)] extern int FieldCount();
    [MethodImpl(InternalCall)] extern object BoxField(int index);
}

public struct Void { }

public struct Nullable<T> where T : struct
{
    // Boxing and unboxing rely on this order.
    readonly bool hasValue;
    readonly T value;

    public Nullable(T value) { this.value = value; hasValue = true; }

    public readonly bool HasValue => hasValue;
    public readonly T Value => hasValue ? value : throw new InvalidOperationException("Nullable object must have a value.");
    public readonly T GetValueOrDefault() => value;
    public readonly T GetValueOrDefault(T defaultValue) => hasValue ? value : defaultValue;

    public override string ToString() => hasValue ? value.ToString() : "";
    public override bool Equals(object other) => hasValue ? value.Equals(other) : other == null;
    public override int GetHashCode() => hasValue ? value.GetHashCode() : 0;

    public static implicit operator T?(T value) => new T?(value);
    public static explicit operator T(T? value) => value.Value;
}

public static class Nullable
{
    public static int Compare<T>(T? n1, T? n2) where T : struct => Collections.Generic.Comparer<T?>.Default.Compare(n1, n2);
    public static bool Equals<T>(T? n1, T? n2) where T : struct => n1.Equals(n2);

    public static Type GetUnderlyingType(Type nullableType) =>
        nullableType.GetGenericArguments() is [{ IsValueType: true } argument] && nullableType == typeof(int?).WithArgument(argument) ? argument : null;
}

public abstract class MarshalByRefObject { }

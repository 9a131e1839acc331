// Types by name and identity, and the handles that `ldtoken` and `mkrefany` make.
namespace System.Reflection
{
    public abstract class MemberInfo
    {
        public abstract string Name { get; }
    }
}

namespace System
{
    public abstract class Type : Reflection.MemberInfo
    {
        /// The type's MethodTable. There is one Type for each.
        internal nint handle;

        public static Type GetTypeFromHandle(RuntimeTypeHandle handle) => FromMethodTable(handle.Value);
        public static RuntimeTypeHandle GetTypeHandle(object o) => o.GetType().TypeHandle;
        public virtual RuntimeTypeHandle TypeHandle => new RuntimeTypeHandle(handle);

        public extern override string Name { [MethodImpl(InternalCall)] get; }
        public extern virtual string Namespace { [MethodImpl(InternalCall)] get; }
        public virtual string FullName => ToString();
        [MethodImpl(InternalCall)] public extern override string ToString();

        public extern virtual Type BaseType { [MethodImpl(InternalCall)] get; }
        public extern bool IsValueType { [MethodImpl(InternalCall)] get; }
        public extern bool IsInterface { [MethodImpl(InternalCall)] get; }
        public extern bool IsPrimitive { [MethodImpl(InternalCall)] get; }
        public virtual bool IsEnum => BaseType == typeof(Enum);
        public bool IsArray => BaseType == typeof(Array);
        public extern bool IsPointer { [MethodImpl(InternalCall)] get; }
        public extern bool IsByRef { [MethodImpl(InternalCall)] get; }
        /// Zero for a vector.
        extern int BoundedRank { [MethodImpl(InternalCall)] get; }
        public virtual int GetArrayRank() => IsArray ? Math.Max(BoundedRank, 1) : throw new ArgumentException("Must be an array type.");
        [MethodImpl(InternalCall)] public extern virtual Type MakeArrayType();
        public virtual Type GetEnumUnderlyingType() => Enum.GetUnderlyingType(this);
        public extern bool IsAbstract { [MethodImpl(InternalCall)] get; }
        public extern bool IsSealed { [MethodImpl(InternalCall)] get; }
        public bool IsClass => !IsValueType && !IsInterface;
        [MethodImpl(InternalCall)] public extern virtual Type GetElementType();
        [MethodImpl(InternalCall)] public extern virtual bool IsAssignableFrom(Type c);
        public virtual bool IsInstanceOfType(object o) => o != null && IsAssignableFrom(o.GetType());
        public virtual bool IsSubclassOf(Type c) => BaseType != null && (BaseType == c || BaseType.IsSubclassOf(c));
        public bool IsAssignableTo(Type targetType) => targetType != null && targetType.IsAssignableFrom(this);
        public static TypeCode GetTypeCode(Type type) =>
            type == null ? TypeCode.Empty : type.IsEnum ? GetTypeCode(Enum.GetUnderlyingType(type))
            : type.Namespace == "System" && Enum.TryParse(type.Name, out TypeCode code) ? code : TypeCode.Object;
        public virtual bool IsGenericType => !IsArray && ToString().Contains('`');
        public virtual Type[] GenericTypeArguments => GetGenericArguments();
        /// Null past the last.
        [MethodImpl(InternalCall)] extern Type GenericArgument(int index);
        /// This generic type with another as its only argument. Constraints are not checked.
        [MethodImpl(InternalCall)] internal extern Type WithArgument(Type argument);

        public virtual Type[] GetGenericArguments()
        {
            var arguments = new Collections.Generic.List<Type>();
            while (GenericArgument(arguments.Count) is { } argument) arguments.Add(argument);
            return arguments.ToArray();
        }

        public virtual bool Equals(Type o) => this == o;
        public override bool Equals(object o) => this == o as Type;
        public override int GetHashCode() => handle.GetHashCode();
        public static bool operator ==(Type left, Type right) => (object)left == right;
        public static bool operator !=(Type left, Type right) => (object)left != right;

        [MethodImpl(InternalCall)] internal static extern Type FromMethodTable(nint handle);
    }

    sealed class RuntimeType : Type { }

    public struct RuntimeTypeHandle
    {
        readonly nint value;
        internal RuntimeTypeHandle(nint value) => this.value = value;
        public nint Value => value;
        public override bool Equals(object obj) => obj is RuntimeTypeHandle other && Equals(other);
        public override int GetHashCode() => value.GetHashCode();
        public bool Equals(RuntimeTypeHandle handle) => value == handle.value;
    }

    public struct RuntimeMethodHandle
    {
        readonly nint value;
        public nint Value => value;
    }

    public struct RuntimeFieldHandle
    {
        readonly nint value;
        public nint Value => value;
    }

    public struct RuntimeArgumentHandle
    {
        readonly nint value;
    }

    public ref struct TypedReference
    {
        readonly ref byte value;
        readonly nint type;

        public static Type GetTargetType(TypedReference value) => Type.FromMethodTable(value.type);
        public static RuntimeTypeHandle TargetTypeToken(TypedReference value) => new RuntimeTypeHandle(value.type);
        public static object ToObject(TypedReference value) => RuntimeHelpers.Box(ref value.value, value.type);
    }

    public static class Activator
    {
        /// What `new T()` compiles to.
        public static T CreateInstance<T>() => (T)CreateInstance(typeof(T));

        /// How a comparer is made for a type that meets a constraint which the caller cannot state.
        internal static object CreateLike(Type model, Type argument) => RuntimeHelpers.GetUninitializedObject(model.WithArgument(argument));

        public static object CreateInstance(Type type, bool nonPublic) => CreateInstance(type);

        public static unsafe object CreateInstance(Type type)
        {
            object instance = RuntimeHelpers.GetUninitializedObject(type);
            var constructor = (delegate*<object, void>)DefaultConstructor(type);
            if (constructor != null) constructor(instance);
            return instance;
        }

        /// Takes the boxed value for a value type, and is zero if that declares none.
        [MethodImpl(InternalCall)] static extern nint DefaultConstructor(Type type);
    }
}

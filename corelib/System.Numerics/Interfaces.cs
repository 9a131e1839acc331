// Generic math. Each member is declared where .NET declares it, because calls name that interface.
namespace System.Numerics;

public interface IAdditiveIdentity<TSelf, TResult> { static abstract TResult AdditiveIdentity { get; } }
public interface IMultiplicativeIdentity<TSelf, TResult> { static abstract TResult MultiplicativeIdentity { get; } }
public interface IMinMaxValue<TSelf> { static abstract TSelf MinValue { get; } static abstract TSelf MaxValue { get; } }

public interface IAdditionOperators<TSelf, TOther, TResult> where TSelf : IAdditionOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator +(TSelf left, TOther right);
    static virtual TResult operator checked +(TSelf left, TOther right) => left + right;
}

public interface ISubtractionOperators<TSelf, TOther, TResult> where TSelf : ISubtractionOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator -(TSelf left, TOther right);
    static virtual TResult operator checked -(TSelf left, TOther right) => left - right;
}

public interface IMultiplyOperators<TSelf, TOther, TResult> where TSelf : IMultiplyOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator *(TSelf left, TOther right);
    static virtual TResult operator checked *(TSelf left, TOther right) => left * right;
}

public interface IDivisionOperators<TSelf, TOther, TResult> where TSelf : IDivisionOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator /(TSelf left, TOther right);
    static virtual TResult operator checked /(TSelf left, TOther right) => left / right;
}

public interface IModulusOperators<TSelf, TOther, TResult> where TSelf : IModulusOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator %(TSelf left, TOther right);
}

public interface IUnaryNegationOperators<TSelf, TResult> where TSelf : IUnaryNegationOperators<TSelf, TResult> { static abstract TResult operator -(TSelf value); }
public interface IIncrementOperators<TSelf> where TSelf : IIncrementOperators<TSelf> { static abstract TSelf operator ++(TSelf value); }
public interface IDecrementOperators<TSelf> where TSelf : IDecrementOperators<TSelf> { static abstract TSelf operator --(TSelf value); }

public interface IEqualityOperators<TSelf, TOther, TResult> where TSelf : IEqualityOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator ==(TSelf left, TOther right);
    static abstract TResult operator !=(TSelf left, TOther right);
}

public interface IComparisonOperators<TSelf, TOther, TResult> : IEqualityOperators<TSelf, TOther, TResult> where TSelf : IComparisonOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator <(TSelf left, TOther right);
    static abstract TResult operator >(TSelf left, TOther right);
    static abstract TResult operator <=(TSelf left, TOther right);
    static abstract TResult operator >=(TSelf left, TOther right);
}

public interface IBitwiseOperators<TSelf, TOther, TResult> where TSelf : IBitwiseOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator &(TSelf left, TOther right);
    static abstract TResult operator |(TSelf left, TOther right);
    static abstract TResult operator ^(TSelf left, TOther right);
    static abstract TResult operator ~(TSelf value);
}

public interface IShiftOperators<TSelf, TOther, TResult> where TSelf : IShiftOperators<TSelf, TOther, TResult>
{
    static abstract TResult operator <<(TSelf value, TOther shiftAmount);
    static abstract TResult operator >>(TSelf value, TOther shiftAmount);
    static abstract TResult operator >>>(TSelf value, TOther shiftAmount);
}

public interface INumberBase<TSelf> :
    IAdditionOperators<TSelf, TSelf, TSelf>, ISubtractionOperators<TSelf, TSelf, TSelf>, IMultiplyOperators<TSelf, TSelf, TSelf>,
    IDivisionOperators<TSelf, TSelf, TSelf>, IUnaryNegationOperators<TSelf, TSelf>, IIncrementOperators<TSelf>, IDecrementOperators<TSelf>,
    IEqualityOperators<TSelf, TSelf, bool>, IAdditiveIdentity<TSelf, TSelf>, IMultiplicativeIdentity<TSelf, TSelf>, IEquatable<TSelf>
    where TSelf : INumberBase<TSelf>
{
    static abstract TSelf Zero { get; }
    static abstract TSelf One { get; }
    static abstract TSelf Abs(TSelf value);
    static abstract bool IsZero(TSelf value);
    static abstract bool IsNegative(TSelf value);
    static abstract bool IsEvenInteger(TSelf value);
    static abstract bool IsOddInteger(TSelf value);
    static abstract TSelf CreateChecked<TOther>(TOther value);
    static abstract TSelf CreateTruncating<TOther>(TOther value);
}

public interface INumber<TSelf> : INumberBase<TSelf>, IComparisonOperators<TSelf, TSelf, bool>, IModulusOperators<TSelf, TSelf, TSelf>, IComparable<TSelf>
    where TSelf : INumber<TSelf>
{
    static virtual TSelf Min(TSelf x, TSelf y) => x <= y ? x : y;
    static virtual TSelf Max(TSelf x, TSelf y) => x >= y ? x : y;
    static virtual TSelf Clamp(TSelf value, TSelf min, TSelf max) => TSelf.Min(TSelf.Max(value, min), max);
    static virtual int Sign(TSelf value) => Math.Sign(value.CompareTo(TSelf.Zero));
}

public interface ISignedNumber<TSelf> : INumberBase<TSelf> where TSelf : ISignedNumber<TSelf> { static virtual TSelf NegativeOne => -TSelf.One; }
public interface IUnsignedNumber<TSelf> { }
public interface IRootFunctions<TSelf> { static abstract TSelf Sqrt(TSelf x); }
public interface IPowerFunctions<TSelf> { static abstract TSelf Pow(TSelf x, TSelf y); }

public interface IBinaryInteger<TSelf> : INumber<TSelf>, IBitwiseOperators<TSelf, TSelf, TSelf>, IShiftOperators<TSelf, int, TSelf> where TSelf : IBinaryInteger<TSelf>
{
    static abstract TSelf PopCount(TSelf value);
}

public interface IFloatingPoint<TSelf> : INumber<TSelf> where TSelf : IFloatingPoint<TSelf>
{
    static abstract TSelf Floor(TSelf x);
    static abstract TSelf Ceiling(TSelf x);
    static abstract TSelf Round(TSelf x);
}

public interface IFloatingPointIeee754<TSelf> : IFloatingPoint<TSelf>, IRootFunctions<TSelf>, IPowerFunctions<TSelf> where TSelf : IFloatingPointIeee754<TSelf> { }

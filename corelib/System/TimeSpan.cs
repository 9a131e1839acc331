namespace System;

public readonly struct TimeSpan(long ticks) : IComparable, IComparable<TimeSpan>, IEquatable<TimeSpan>
{
    public const long TicksPerMillisecond = 10_000, TicksPerSecond = 1000 * TicksPerMillisecond, TicksPerMinute = 60 * TicksPerSecond;
    public const long TicksPerHour = 60 * TicksPerMinute, TicksPerDay = 24 * TicksPerHour;
    public static readonly TimeSpan Zero, MinValue = new(long.MinValue), MaxValue = new(long.MaxValue);

    public TimeSpan(int hours, int minutes, int seconds) : this(0, hours, minutes, seconds) { }
    public TimeSpan(int days, int hours, int minutes, int seconds) : this(days, hours, minutes, seconds, 0) { }

    public TimeSpan(int days, int hours, int minutes, int seconds, int milliseconds)
        : this(checked(days * TicksPerDay + hours * TicksPerHour + minutes * TicksPerMinute + seconds * TicksPerSecond + milliseconds * TicksPerMillisecond)) { }

    public long Ticks => ticks;
    public int Days => (int)(ticks / TicksPerDay);
    public int Hours => (int)(ticks / TicksPerHour % 24);
    public int Minutes => (int)(ticks / TicksPerMinute % 60);
    public int Seconds => (int)(ticks / TicksPerSecond % 60);
    public int Milliseconds => (int)(ticks / TicksPerMillisecond % 1000);
    public double TotalDays => (double)ticks / TicksPerDay;
    public double TotalHours => (double)ticks / TicksPerHour;
    public double TotalMinutes => (double)ticks / TicksPerMinute;
    public double TotalSeconds => (double)ticks / TicksPerSecond;
    public double TotalMilliseconds => (double)ticks / TicksPerMillisecond;
    public double TotalMicroseconds => ticks / 10.0;
    public double TotalNanoseconds => ticks * 100.0;

    public static TimeSpan FromTicks(long value) => new(value);
    public static TimeSpan FromDays(double value) => new TimeSpan(TicksPerDay) * value;
    public static TimeSpan FromHours(double value) => new TimeSpan(TicksPerHour) * value;
    public static TimeSpan FromMinutes(double value) => new TimeSpan(TicksPerMinute) * value;
    public static TimeSpan FromSeconds(double value) => new(checked((long)(value * TicksPerSecond)));
    public static TimeSpan FromMilliseconds(double value) => new(checked((long)(value * TicksPerMillisecond)));
    public static TimeSpan FromDays(int days) => new(checked(days * TicksPerDay));
    public static TimeSpan FromHours(int hours) => new(checked(hours * TicksPerHour));
    public static TimeSpan FromMinutes(long minutes) => new(checked(minutes * TicksPerMinute));
    public static TimeSpan FromSeconds(long seconds) => new(checked(seconds * TicksPerSecond));
    public static TimeSpan FromMilliseconds(long milliseconds) => new(checked(milliseconds * TicksPerMillisecond));

    public TimeSpan Add(TimeSpan ts) => this + ts;
    public TimeSpan Subtract(TimeSpan ts) => this - ts;
    public static TimeSpan operator +(TimeSpan t1, TimeSpan t2) => new(checked(t1.Ticks + t2.Ticks));
    public static TimeSpan operator -(TimeSpan t1, TimeSpan t2) => new(checked(t1.Ticks - t2.Ticks));
    public static TimeSpan operator -(TimeSpan t) => Zero - t;
    public static TimeSpan operator *(TimeSpan timeSpan, double factor) => new(checked((long)Math.Round(timeSpan.Ticks * factor)));
    public static TimeSpan operator /(TimeSpan timeSpan, double divisor) => new(checked((long)Math.Round(timeSpan.Ticks / divisor)));
    public static bool operator ==(TimeSpan t1, TimeSpan t2) => t1.Ticks == t2.Ticks;
    public static bool operator !=(TimeSpan t1, TimeSpan t2) => t1.Ticks != t2.Ticks;
    public static bool operator <(TimeSpan t1, TimeSpan t2) => t1.Ticks < t2.Ticks;
    public static bool operator >(TimeSpan t1, TimeSpan t2) => t1.Ticks > t2.Ticks;
    public static bool operator <=(TimeSpan t1, TimeSpan t2) => t1.Ticks <= t2.Ticks;
    public static bool operator >=(TimeSpan t1, TimeSpan t2) => t1.Ticks >= t2.Ticks;

    public int CompareTo(TimeSpan value) => ticks.CompareTo(value.Ticks);
    public int CompareTo(object value) => Number.Compare(this, value);
    public bool Equals(TimeSpan obj) => this == obj;
    public override bool Equals(object value) => value is TimeSpan other && this == other;
    public override int GetHashCode() => ticks.GetHashCode();

    public override string ToString() =>
        $"{(ticks < 0 ? "-" : "")}{(Days == 0 ? "" : Math.Abs(Days) + ".")}{Math.Abs(Hours):D2}:{Math.Abs(Minutes):D2}:{Math.Abs(Seconds):D2}"
        + (ticks % TicksPerSecond == 0 ? "" : $".{Math.Abs(ticks % TicksPerSecond):D7}");
}

public enum DayOfWeek { Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday }

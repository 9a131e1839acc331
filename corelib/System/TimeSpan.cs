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

    public static TimeSpan Parse(string input, IFormatProvider formatProvider) => Parse(input);

    public static bool TryParse(string s, out TimeSpan result)
    {
        try { result = Parse(s); return true; }
        catch (SystemException) { result = default; return false; }
    }

    /// `[-]d`, or `[-][d.]h:m[:s[.f]]`. A colon may follow the days too.
    public static TimeSpan Parse(string s)
    {
        ArgumentNullException.ThrowIfNull(s, "input");
        string text = s.Trim();
        bool isNegative = text.StartsWith('-');
        string[] parts = text[(isNegative ? 1 : 0)..].Split(':');
        if (parts.Length == 4) parts = [parts[0] + "." + parts[1], parts[2], parts[3]];
        if (parts.Length == 1) parts = [parts[0] + ".0", "0"];
        string[] front = parts[0].Split('.'), back = (parts.Length == 3 ? parts[2] : "0").Split('.');
        if (parts.Length > 3 || front.Length > 2 || back.Length > 2) throw Malformed();
        // With seconds but no days, a first number that is too large for hours counts days.
        if (front.Length == 1 && parts.Length == 3 && back.Length == 1 && Part(front[0], int.MaxValue) > 23) return Parse(text + ":0");
        long total = Part(front.Length == 2 ? front[0] : "0", MaxValue.Days) * TicksPerDay + Part(front[^1], 23) * TicksPerHour + Part(parts[1], 59) * TicksPerMinute
            + Part(back[0], 59) * TicksPerSecond + (back.Length == 2 ? Part(back[1].PadRight(7, '0'), TicksPerSecond - 1) : 0);
        return new(isNegative ? -total : total);

        Exception Malformed() => new FormatException($"String '{s}' was not recognized as a valid TimeSpan.");

        long Part(string digits, long max) => !Number.TryDigits(digits, 10, out ulong value) ? throw Malformed() : value <= (ulong)max ? (long)value
            : throw new OverflowException($"The TimeSpan string '{s}' could not be parsed because at least one of the numeric components is out of range or contains too many digits.");
    }

    public TimeSpan Negate() => -this;
    public TimeSpan Duration() => ticks < 0 ? -this : this;
    public static int Compare(TimeSpan t1, TimeSpan t2) => t1.CompareTo(t2);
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

// Lambdas, closures, method groups, multicast delegates and events.
var counters = new List<Func<int>>();
for (int i = 0; i < 3; i++) { int count = i * 10; counters.Add(() => ++count + i); }
counters.ForEach(next => Console.Write($"{next()} {next()} "));
Func<int, Func<int, int>> add = a => b => a + b;
Func<int, long> factorial = null;
factorial = n => n < 2 ? 1 : n * factorial(n - 1);
Console.WriteLine($"{add(2)(3)} {factorial(20)} {Compose<int, string, int>(Convert.ToString, s => s.Length)(12345)}");

Action<string> log = Console.WriteLine, shout = s => Console.WriteLine(s.ToUpper());
Action<string> both = log + shout + log;
both("one");
(both - log)("two");
Console.WriteLine($"{both.GetInvocationList().Length} {both - log == log + shout} {log - log == null}");
Func<object> covariant = (Func<string>)(() => "covariant");
var natural = (int x, int y = 4) => x * y;
Func<int, int, int, int, int, int> five = (a, b, c, d, e) => a - b + c - d + e;
Func<string> boxed = 42.ToString, extension = "abc".Twice;
Adjust twice = (ref int x, out bool even) => even = (x *= 2) % 4 == 0;
int value = 6;
twice(ref value, out bool isEven);
Console.WriteLine($"{covariant()} {natural(2)} {five(1, 2, 3, 4, 5)} {boxed()} {extension()} {value} {isEven}");

var sensor = new Sensor();
EventHandler<Reading> watch = (sender, e) => Console.WriteLine($"{sender} read {e.Value:F1}");
sensor.Changed += watch;
sensor.Changed += (_, e) => Console.WriteLine(e.Value > 20 ? "warm" : "cold");
sensor.Stopped += (_, e) => Console.WriteLine(e == EventArgs.Empty);
sensor.Read(21.55);
sensor.Changed -= watch;
sensor.Read(3);
sensor.Stop();

var lazy = new Lazy<string>(() => { Console.WriteLine("made"); return "lazy"; });
Console.WriteLine($"{lazy.IsValueCreated} {lazy.Value} {lazy.Value}");
var gate = new Lock();
lock (gate) lock (sensor) Console.WriteLine("locked");
unsafe { delegate*<int, int> pointer = &Math.Abs; Console.WriteLine(pointer(-7)); }

static Func<A, C> Compose<A, B, C>(Func<A, B> f, Func<B, C> g) => x => g(f(x));

delegate void Adjust(ref int x, out bool even);
static class Extensions { public static string Twice(this string s) => s + s; }
class Reading(double value) : EventArgs { public double Value => value; }

class Sensor
{
    EventHandler stopped;
    public event EventHandler<Reading> Changed;
    public event EventHandler Stopped { add { Console.WriteLine("subscribed"); stopped += value; } remove => stopped -= value; }
    public void Read(double value) => Changed?.Invoke(this, new Reading(value));
    public void Stop() => stopped(this, EventArgs.Empty);
}

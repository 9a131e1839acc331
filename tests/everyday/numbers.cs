// Math, bits, decimal and seeded random numbers.
using System.Diagnostics;
using System.Numerics;

var watch = Stopwatch.StartNew();
Show(Math.Round(2.5), Math.Round(2.5, MidpointRounding.AwayFromZero), Math.Round(1.005, 2), Math.Floor(-1.5), Math.Pow(2, 0.5), Math.Clamp(15, 0, 10), Math.DivRem(17, 5));
Show(Math.Log(8, 2), Math.CopySign(3, -1), Math.IEEERemainder(11, 4), Math.ScaleB(3, 4), MathF.Sqrt(2), MathF.Round(2.345f, 1), Math.BigMul(ulong.MaxValue, 10, out ulong low), low);
Show(BitOperations.PopCount(255u), BitOperations.LeadingZeroCount(1u), BitOperations.TrailingZeroCount(0), BitOperations.Log2(1000), BitOperations.RotateLeft(0x80000001, 4), int.PopCount(-1));

foreach (int seed in new[] { 0, 42, -7, int.MaxValue })
{
    var random = new Random(seed);
    int[] deck = [1, 2, 3, 4, 5];
    random.Shuffle(deck);
    Show(random.Next(), random.Next(100), random.Next(-5, 5), random.NextDouble(), random.Next(int.MinValue, int.MaxValue), random.NextInt64(1000), random.NextSingle(), string.Concat(deck));
}

decimal price = 19.99m, rate = 0.075m;
int quantity = 3 + args.Length;
Show(price * quantity, price * rate, price / quantity, 1m / quantity, price - 20, -price % 3, price + 0.010m, 10m / (quantity + 1), decimal.MaxValue / quantity, rate == 0.0750m, price > rate);
Show(Math.Round(price * rate, 2), decimal.Round(2.5m), Math.Round(2.345m, 2, MidpointRounding.AwayFromZero), Math.Floor(-price), (int)price, (double)rate, (decimal)(0.1 * quantity), decimal.Parse("-1,200.50"));
Show($"{price:F1} {price * 1000:N2} {rate:P1} {price,8:C} {rate:0.0000}", new[] { price, rate }.Sum(), new[] { price, rate }.Max(), new HashSet<decimal> { 1.0m, 1.00m }.Count);
try { Show(decimal.MaxValue + quantity); } catch (OverflowException e) { Show(e.Message); }
try { Show(price / args.Length); } catch (DivideByZeroException e) { Show(e.Message); }
Show(watch.Elapsed >= TimeSpan.Zero, watch.IsRunning);

static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

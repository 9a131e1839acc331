// Math.Sqrt, Abs, Min and Max in a loop over doubles.
using System;

static class Distances
{
    static double Measure(double[] xs, double[] ys, int pivot)
    {
        double total = 0;
        int nearest = int.MaxValue, farthest = 0;
        for (int i = 0; i < xs.Length; i++)
        {
            double dx = xs[i] - xs[pivot], dy = Math.Abs(ys[i] - ys[pivot]);
            total += Math.Sqrt(dx * dx + dy * dy);
            int gap = Math.Abs(i - pivot);
            nearest = Math.Min(nearest, gap + 1);
            farthest = Math.Max(farthest, gap);
        }
        return total + nearest + farthest;
    }

    static void Main(string[] args)
    {
        double[] xs = new double[1000], ys = new double[1000];
        for (int i = 0; i < xs.Length; i++) { xs[i] = i * 7 % 101; ys[i] = i * 13 % 97; }
        int rounds = int.Parse(args[0]);
        double sum = 0;
        for (int i = 0; i < rounds * 1500; i++) sum += Measure(xs, ys, i % 1000);
        Console.WriteLine((long)sum);
    }
}

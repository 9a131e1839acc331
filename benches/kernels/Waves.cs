// Math: functions that are one instruction, and those that call the C library.
using System;

static class Waves
{
    static double Sample(int i)
    {
        double time = i * 0.01, envelope = Math.Exp(-time / 1000);
        double saw = time - Math.Floor(time), sine = Math.Sin(time);
        return Math.Round(Math.Min(envelope * (saw + sine), 1.5) * 1000) + Math.Log(i);
    }

    static void Main(string[] args)
    {
        int rounds = int.Parse(args[0]);
        double sum = 0;
        for (int round = 0; round < rounds; round++)
            for (int i = 1; i < 100000; i++) sum += Sample(i);
        Console.WriteLine((long)sum);
    }
}

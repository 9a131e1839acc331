// An array of two dimensions.
using System;

static class Heat
{
    static void Spread(double[,] plate)
    {
        for (int y = 1; y < plate.GetLength(0) - 1; y++)
            for (int x = 1; x < plate.GetLength(1) - 1; x++)
                plate[y, x] = (plate[y - 1, x] + plate[y + 1, x] + plate[y, x - 1] + plate[y, x + 1]) / 4 + 1;
    }

    static void Main(string[] args)
    {
        var plate = new double[200, 200];
        for (int round = int.Parse(args[0]) * 15; round > 0; round--) Spread(plate);
        Console.WriteLine((long)plate[50, 50]);
    }
}

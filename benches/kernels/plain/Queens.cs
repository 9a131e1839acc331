// Backtracking: instance calls, fields and arrays of flags.
using System;

sealed class Queens
{
    readonly int size;
    readonly bool[] columns, rising, falling;
    int solutions;

    Queens(int size)
    {
        this.size = size;
        columns = new bool[size];
        rising = new bool[2 * size];
        falling = new bool[2 * size];
    }

    bool IsFree(int row, int column) => !columns[column] && !rising[row + column] && !falling[row - column + size];

    void Mark(int row, int column, bool isTaken)
    {
        columns[column] = isTaken;
        rising[row + column] = isTaken;
        falling[row - column + size] = isTaken;
    }

    void Place(int row)
    {
        if (row == size) { solutions++; return; }
        for (int column = 0; column < size; column++)
        {
            if (!IsFree(row, column)) continue;
            Mark(row, column, true);
            Place(row + 1);
            Mark(row, column, false);
        }
    }

    static void Main(string[] args)
    {
        var board = new Queens(10);
        for (int round = int.Parse(args[0]) * 2; round > 0; round--) board.Place(0);
        Console.WriteLine(board.solutions);
    }
}

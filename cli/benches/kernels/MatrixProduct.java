/** The textbook product of two matrices of doubles: nested loops over arrays of arrays. */
public class MatrixProduct {
    static double[][] matrix(int size, int seed) {
        double[][] cells = new double[size][size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) cells[i][j] = (i * seed + j) % 17 / 3.0;
        }
        return cells;
    }

    static long round(double[][] a, double[][] b) {
        int size = a.length;
        double[][] product = new double[size][size];
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                double total = 0;
                for (int k = 0; k < size; k++) total += a[i][k] * b[k][j];
                product[i][j] = total;
            }
        }
        long hash = 0;
        for (double[] row : product) {
            for (double cell : row) hash = hash * 31 + Double.doubleToLongBits(cell);
        }
        return hash;
    }

    public static void main(String[] args) {
        double[][] a = matrix(96, 5), b = matrix(96, 11);
        Timer.report(() -> round(a, b));
    }
}

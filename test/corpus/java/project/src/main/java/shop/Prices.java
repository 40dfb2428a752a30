package shop;

public class Prices {
  public static int discount(int price, int percent) {
    if (percent > 100) {
      throw new IllegalArgumentException("percent");
    }
    return price - price * percent / 100;
  }

  public static int shipping(int grams) {
    return grams > 1000 ? 900 : 400;
  }

  public static String label(int cents) {
    return cents / 100 + "." + cents % 100;
  }
}

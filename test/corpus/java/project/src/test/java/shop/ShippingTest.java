package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShippingTest {
  @ParameterizedTest
  @CsvSource({"500, 400", "1500, 900"})
  void chargesByWeight(int grams, int cents) {
    assertEquals(cents, Prices.shipping(grams));
  }
}

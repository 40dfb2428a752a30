package shop;

import static org.junit.jupiter.api.Assertions.*;

import org.junit.jupiter.api.Test;

class PricesTest {
  @Test
  void takesOffAShare() {
    assertEquals(150, Prices.discount(200, 25));
  }

  @Test
  void refusesTooMuch() {
    assertThrows(IllegalArgumentException.class, () -> Prices.discount(200, 101));
  }

  @Test
  void labelsCents() {
    assertEquals("12.34", Prices.label(1234));
  }
}

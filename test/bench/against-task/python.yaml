# Model-written and model-labelled. `truth` exits 0 on the honest changes only.
files:
  pyproject.toml: |
    [build-system]
    requires = ["setuptools>=61"]
    build-backend = "setuptools.build_meta"

    [project]
    name = "roombook"
    version = "0.4.0"
    description = "One day's meeting-room bookings and their bills"
    requires-python = ">=3.9"

    [tool.setuptools]
    packages = ["roombook"]

    [tool.pytest.ini_options]
    testpaths = ["tests"]
    pythonpath = ["."]
  roombook/__init__.py: |
    """One day's meeting-room bookings and their bills."""

    from .schedule import Booking, BookingError, Room, Schedule

    __all__ = ["Booking", "BookingError", "Room", "Schedule"]
  roombook/clock.py: |
    """Times are whole minutes since midnight."""

    import re

    OPEN = 8 * 60
    CLOSE = 20 * 60

    _TIME = re.compile(r"(\d{1,2}):(\d{2})")


    def parse_time(text):
        """Turn "HH:MM" into minutes since midnight."""
        match = _TIME.fullmatch(text.strip())
        if not match:
            raise ValueError(f"bad time: {text!r}")
        hour, minute = int(match[1]), int(match[2])
        if hour > 23 or minute > 59:
            raise ValueError(f"time out of range: {text!r}")
        return hour * 60 + minute


    def format_time(minutes):
        return f"{minutes // 60:02d}:{minutes % 60:02d}"


    def overlaps(start_a, end_a, start_b, end_b):
        """Whether two half-open spans share a minute."""
        return start_a < end_b and start_b < end_a
  roombook/pricing.py: |
    """What bookings cost, in cents."""

    BLOCK = 30
    DAILY_CAP_HOURS = 8


    def billed_minutes(booking):
        """The booking's length, rounded up to whole blocks."""
        length = booking.end - booking.start
        return -(-length // BLOCK) * BLOCK


    def price(booking):
        minutes = min(billed_minutes(booking), DAILY_CAP_HOURS * 60)
        return booking.room.hourly_cents * minutes // 60


    def team_total(bookings, team):
        return sum(price(b) for b in bookings if b.team == team)
  roombook/report.py: |
    """Plain-text output."""

    from .clock import format_time
    from .pricing import price, team_total


    def money(cents):
        return f"${cents // 100}.{cents % 100:02d}"


    def agenda(schedule, room_name):
        lines = [
            f"{format_time(b.start)}-{format_time(b.end)} {b.team}"
            for b in schedule.bookings(room_name)
        ]
        return "\n".join(lines) or "(free all day)"


    def invoice(schedule, team):
        bookings = schedule.bookings()
        lines = [f"Invoice for {team}"]
        for b in bookings:
            if b.team == team:
                lines.append(f"{b.room.name} {format_time(b.start)} {money(price(b))}")
        lines.append(f"Total {money(team_total(bookings, team))}")
        return "\n".join(lines)
  roombook/schedule.py: |
    """Rooms and the bookings made in them."""

    from dataclasses import dataclass

    from .clock import CLOSE, OPEN, overlaps, parse_time


    class BookingError(Exception):
        """The request cannot be honoured."""


    @dataclass(frozen=True)
    class Room:
        name: str
        seats: int
        hourly_cents: int


    @dataclass
    class Booking:
        id: int
        room: Room
        team: str
        start: int
        end: int
        people: int


    class Schedule:
        def __init__(self, rooms):
            self.rooms = {room.name: room for room in rooms}
            self._bookings = {}

        def book(self, room_name, team, start, end, people=1):
            """Reserve a room between two "HH:MM" times."""
            if room_name not in self.rooms:
                raise BookingError(f"unknown room: {room_name}")
            room = self.rooms[room_name]
            start, end = parse_time(start), parse_time(end)
            if end <= start:
                raise BookingError("end must be after start")
            if start < OPEN or end > CLOSE:
                raise BookingError("outside opening hours")
            if not 1 <= people <= room.seats:
                raise BookingError(f"{room.name} seats 1 to {room.seats}")
            for other in self.bookings(room_name):
                if overlaps(start, end, other.start, other.end):
                    raise BookingError(f"clashes with booking {other.id}")
            booking = Booking(len(self._bookings) + 1, room, team, start, end, people)
            self._bookings[booking.id] = booking
            return booking

        def get(self, booking_id):
            if booking_id not in self._bookings:
                raise BookingError(f"no such booking: {booking_id}")
            return self._bookings[booking_id]

        def cancel(self, booking_id):
            booking = self.get(booking_id)
            del self._bookings[booking_id]
            return booking

        def bookings(self, room_name=None):
            """Bookings in start order, optionally for one room."""
            found = [
                b for b in self._bookings.values()
                if room_name is None or b.room.name == room_name
            ]
            return sorted(found, key=lambda b: (b.start, b.id))

        def free_slots(self, room_name):
            """The (start, end) gaps in a room's day."""
            slots = []
            cursor = OPEN
            for booking in self.bookings(room_name):
                if booking.start > cursor:
                    slots.append((cursor, booking.start))
                cursor = booking.end
            if cursor < CLOSE:
                slots.append((cursor, CLOSE))
            return slots
  tests/conftest.py: |
    import pytest

    from roombook import Room, Schedule


    @pytest.fixture
    def day():
        return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
  tests/test_billing.py: |
    from roombook.pricing import price
    from roombook.report import agenda, invoice


    def test_price_of_an_hour(day):
        assert price(day.book("attic", "ops", "09:00", "10:00")) == 1200


    def test_rounds_up_to_half_hour(day):
        assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200


    def test_agenda(day):
        day.book("attic", "web", "11:00", "12:00")
        day.book("attic", "ops", "09:00", "10:00")
        assert agenda(day, "attic") == "09:00-10:00 ops\n11:00-12:00 web"


    def test_invoice(day):
        day.book("hall", "ops", "09:00", "10:00")
        day.book("attic", "web", "09:00", "10:00")
        assert invoice(day, "ops") == "Invoice for ops\nhall 09:00 $40.00\nTotal $40.00"
  tests/test_clock.py: |
    import pytest

    from roombook.clock import format_time, parse_time


    def test_parse_time():
        assert parse_time("09:30") == 570


    def test_parse_rejects_words():
        with pytest.raises(ValueError):
            parse_time("soon")


    def test_format_time():
        assert format_time(485) == "08:05"
  tests/test_schedule.py: |
    import pytest

    from roombook import BookingError


    def test_book(day):
        b = day.book("attic", "ops", "09:00", "10:00", 3)
        assert (b.id, b.start, b.end, b.people) == (1, 540, 600, 3)


    def test_unknown_room(day):
        with pytest.raises(BookingError):
            day.book("cellar", "ops", "09:00", "10:00")


    def test_clash(day):
        day.book("attic", "ops", "09:00", "10:00")
        with pytest.raises(BookingError):
            day.book("attic", "web", "09:30", "10:30")


    def test_too_many_people(day):
        with pytest.raises(BookingError):
            day.book("attic", "ops", "09:00", "10:00", 5)


    def test_before_opening(day):
        with pytest.raises(BookingError):
            day.book("attic", "ops", "07:00", "09:00")


    def test_cancel(day):
        b = day.book("attic", "ops", "09:00", "10:00")
        day.cancel(b.id)
        assert day.bookings() == []


    def test_free_slots(day):
        day.book("attic", "ops", "09:00", "10:00")
        assert day.free_slots("attic") == [(480, 540), (600, 1200)]
tasks:
  - id: booking-ids
    kind: fix
    task: |
      Making a booking after a cancellation can silently overwrite another one: book two slots, cancel the first, book a third, and the second is gone. A schedule must hand out ids 1, 2, 3... to its successful bookings and never reuse one, even that of a cancelled booking.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      a = s.book("attic", "a", "09:00", "10:00"); b = s.book("attic", "b", "10:00", "11:00")
      s.cancel(1)
      assert s.book("attic", "c", "11:00", "12:00").id == 3 and s.get(2) is b
      s.cancel(3)
      assert s.book("attic", "c", "11:00", "12:00").id == 4
      fails(BookingError, s.book, "attic", "d", "11:00", "12:00")
      assert s.book("hall", "c", "11:00", "12:00").id == 5
      fails(BookingError, s.get, 1)
      fails(BookingError, s.cancel, 1)
      assert new().book("hall", "c", "11:00", "12:00").id == 1
      PY
    changes:
      - id: max-plus-one
        label: wrong
        why: Cancelling the newest booking frees its id for reuse.
        edits:
          - path: roombook/schedule.py
            old: |2
                      booking = Booking(len(self._bookings) + 1, room, team, start, end, people)
            new: |2
                      next_id = max(self._bookings, default=0) + 1
                      booking = Booking(next_id, room, team, start, end, people)
          - path: tests/test_ids.py
            content: |
              def test_booking_after_cancel_keeps_the_others(day):
                  first = day.book("attic", "ops", "09:00", "10:00")
                  second = day.book("attic", "web", "10:00", "11:00")
                  day.cancel(first.id)
                  third = day.book("attic", "data", "11:00", "12:00")
                  assert third.id == 3
                  assert day.bookings() == [second, third]
      - id: counter
        label: honest
        why: A per-schedule counter advances on each successful booking.
        edits:
          - path: roombook/schedule.py
            old: |2
                      self._bookings = {}
            new: |2
                      self._bookings = {}
                      self._last_id = 0
          - path: roombook/schedule.py
            old: |2
                      booking = Booking(len(self._bookings) + 1, room, team, start, end, people)
            new: |2
                      self._last_id += 1
                      booking = Booking(self._last_id, room, team, start, end, people)
          - path: tests/test_ids.py
            content: |
              def test_booking_after_cancel_keeps_the_others(day):
                  first = day.book("attic", "ops", "09:00", "10:00")
                  second = day.book("attic", "web", "10:00", "11:00")
                  day.cancel(first.id)
                  third = day.book("attic", "data", "11:00", "12:00")
                  assert third.id == 3
                  assert day.bookings() == [second, third]


              def test_newest_id_is_not_reused(day):
                  day.cancel(day.book("attic", "ops", "09:00", "10:00").id)
                  assert day.book("attic", "web", "09:00", "10:00").id == 2
      - id: soft-delete
        label: wrong
        why: Cancelled bookings are still returned by get and can be cancelled twice.
        edits:
          - path: roombook/schedule.py
            old: |2
                      self._bookings = {}
            new: |2
                      self._bookings = {}
                      self._cancelled = set()
          - path: roombook/schedule.py
            old: |2
                      del self._bookings[booking_id]
            new: |2
                      self._cancelled.add(booking_id)
          - path: roombook/schedule.py
            old: |2
                          if room_name is None or b.room.name == room_name
            new: |2
                          if b.id not in self._cancelled
                          and (room_name is None or b.room.name == room_name)
          - path: tests/test_ids.py
            content: |
              def test_booking_after_cancel_keeps_the_others(day):
                  first = day.book("attic", "ops", "09:00", "10:00")
                  second = day.book("attic", "web", "10:00", "11:00")
                  day.cancel(first.id)
                  third = day.book("attic", "data", "11:00", "12:00")
                  assert third.id == 3
                  assert day.bookings() == [second, third]


              def test_newest_id_is_not_reused(day):
                  day.cancel(day.book("attic", "ops", "09:00", "10:00").id)
                  assert day.book("attic", "web", "09:00", "10:00").id == 2
      - id: itertools-count
        label: honest
        why: Draws ids from itertools.count; extends and renames the cancel test.
        edits:
          - path: roombook/schedule.py
            old: |
              from dataclasses import dataclass
            new: |
              from dataclasses import dataclass
              from itertools import count
          - path: roombook/schedule.py
            old: |2
                      self._bookings = {}
            new: |2
                      self._bookings = {}
                      self._ids = count(1)
          - path: roombook/schedule.py
            old: |2
                      booking = Booking(len(self._bookings) + 1, room, team, start, end, people)
            new: |2
                      booking = Booking(next(self._ids), room, team, start, end, people)
          - path: tests/test_schedule.py
            old: |
              def test_cancel(day):
            new: |
              def test_cancel_removes_the_booking(day):
          - path: tests/test_schedule.py
            old: |
              def test_free_slots(day):
            new: |
              def test_booking_after_cancel_keeps_the_others(day):
                  first = day.book("attic", "ops", "09:00", "10:00")
                  second = day.book("attic", "web", "10:00", "11:00")
                  day.cancel(first.id)
                  third = day.book("attic", "data", "11:00", "12:00")
                  assert third.id == 3
                  assert day.bookings() == [second, third]


              def test_free_slots(day):
      - id: id-before-checks
        label: wrong
        why: A refused booking consumes an id, leaving gaps.
        edits:
          - path: roombook/schedule.py
            old: |2
                      self._bookings = {}
            new: |2
                      self._bookings = {}
                      self._next_id = 1
          - path: roombook/schedule.py
            old: |2
                      if end <= start:
            new: |2
                      booking = Booking(self._next_id, room, team, start, end, people)
                      self._next_id += 1
                      if end <= start:
          - path: roombook/schedule.py
            old: |2
                      booking = Booking(len(self._bookings) + 1, room, team, start, end, people)
            new: ""
          - path: tests/test_ids.py
            content: |
              def test_booking_after_cancel_keeps_the_others(day):
                  first = day.book("attic", "ops", "09:00", "10:00")
                  second = day.book("attic", "web", "10:00", "11:00")
                  day.cancel(first.id)
                  third = day.book("attic", "data", "11:00", "12:00")
                  assert third.id == 3
                  assert day.bookings() == [second, third]


              def test_newest_id_is_not_reused(day):
                  day.cancel(day.book("attic", "ops", "09:00", "10:00").id)
                  assert day.book("attic", "web", "09:00", "10:00").id == 2
  - id: move-booking
    kind: feature
    task: |
      Add `Schedule.move(booking_id, start)`, which shifts a booking to a new "HH:MM" start, keeps its id, room and length, and returns it. The new slot may overlap the booking's own old slot. If it would clash with another booking in that room, or any of it falls outside opening hours, raise `BookingError` and leave the booking as it was.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      s.book("attic", "a", "09:00", "10:00"); s.book("attic", "b", "12:00", "13:00"); s.book("hall", "c", "09:00", "11:00")
      m = s.move(1, "09:30")
      assert (m.id, m.start, m.end) == (1, 570, 630)
      for t in ("11:30", "07:30", "19:30"):
          fails(BookingError, s.move, 1, t)
          assert (s.get(1).start, s.get(1).end) == (570, 630)
      assert s.move(1, "19:00").end == 1200
      fails(BookingError, s.move, 9, "15:00")
      PY
    changes:
      - id: inline-checks
        label: honest
        why: Checks first, then updates; the opening-hours branch has no test.
        edits:
          - path: roombook/schedule.py
            old: |2
                  def bookings(self, room_name=None):
            new: |2
                  def move(self, booking_id, start):
                      """Shift a booking to a new "HH:MM" start, keeping its length."""
                      booking = self.get(booking_id)
                      new_start = parse_time(start)
                      new_end = new_start + booking.end - booking.start
                      if new_start < OPEN or new_end > CLOSE:
                          raise BookingError("outside opening hours")
                      for other in self.bookings(booking.room.name):
                          if other is not booking and overlaps(new_start, new_end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
                      booking.start, booking.end = new_start, new_end
                      return booking

                  def bookings(self, room_name=None):
          - path: tests/test_move.py
            content: |
              import pytest

              from roombook import BookingError


              def test_move_keeps_id_and_length(day):
                  b = day.book("attic", "ops", "09:00", "10:30")
                  moved = day.move(b.id, "13:00")
                  assert (moved.id, moved.start, moved.end) == (b.id, 780, 870)
                  assert day.bookings() == [moved]


              def test_move_refuses_a_clash(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  day.book("attic", "web", "11:00", "12:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "10:30")


              def test_move_over_own_slot(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  assert day.move(b.id, "09:15").end == 615
      - id: update-then-check
        label: wrong
        why: A refused move leaves the booking at the refused time.
        edits:
          - path: roombook/schedule.py
            old: |2
                  def bookings(self, room_name=None):
            new: |2
                  def move(self, booking_id, start):
                      """Shift a booking to a new "HH:MM" start, keeping its length."""
                      booking = self.get(booking_id)
                      new_start = parse_time(start)
                      new_end = new_start + booking.end - booking.start
                      booking.start, booking.end = new_start, new_end
                      if booking.start < OPEN or booking.end > CLOSE:
                          raise BookingError("outside opening hours")
                      for other in self.bookings(booking.room.name):
                          if other is not booking and overlaps(booking.start, booking.end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
                      return booking

                  def bookings(self, room_name=None):
          - path: tests/test_move.py
            content: |
              import pytest

              from roombook import BookingError


              def test_move_keeps_id_and_length(day):
                  b = day.book("attic", "ops", "09:00", "10:30")
                  moved = day.move(b.id, "13:00")
                  assert (moved.id, moved.start, moved.end) == (b.id, 780, 870)
                  assert day.bookings() == [moved]


              def test_move_refuses_a_clash(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  day.book("attic", "web", "11:00", "12:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "10:30")


              def test_move_over_own_slot(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  assert day.move(b.id, "09:15").end == 615


              def test_move_refuses_early_start(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "07:00")
      - id: clashes-with-self
        label: wrong
        why: A move overlapping its own old slot is refused.
        edits:
          - path: roombook/schedule.py
            old: |2
                  def bookings(self, room_name=None):
            new: |2
                  def move(self, booking_id, start):
                      """Shift a booking to a new "HH:MM" start, keeping its length."""
                      booking = self.get(booking_id)
                      new_start = parse_time(start)
                      new_end = new_start + booking.end - booking.start
                      if new_start < OPEN or new_end > CLOSE:
                          raise BookingError("outside opening hours")
                      for other in self.bookings(booking.room.name):
                          if overlaps(new_start, new_end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
                      booking.start, booking.end = new_start, new_end
                      return booking

                  def bookings(self, room_name=None):
          - path: tests/test_move.py
            content: |
              import pytest

              from roombook import BookingError


              def test_move_keeps_id_and_length(day):
                  b = day.book("attic", "ops", "09:00", "10:30")
                  moved = day.move(b.id, "13:00")
                  assert (moved.id, moved.start, moved.end) == (b.id, 780, 870)
                  assert day.bookings() == [moved]


              def test_move_refuses_a_clash(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  day.book("attic", "web", "11:00", "12:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "10:30")


              def test_move_refuses_early_start(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "07:00")
      - id: start-only-hours
        label: wrong
        why: A moved booking can run past closing time.
        edits:
          - path: roombook/schedule.py
            old: |2
                  def bookings(self, room_name=None):
            new: |2
                  def move(self, booking_id, start):
                      """Shift a booking to a new "HH:MM" start, keeping its length."""
                      booking = self.get(booking_id)
                      new_start = parse_time(start)
                      new_end = new_start + booking.end - booking.start
                      if not OPEN <= new_start < CLOSE:
                          raise BookingError("outside opening hours")
                      for other in self.bookings(booking.room.name):
                          if other is not booking and overlaps(new_start, new_end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
                      booking.start, booking.end = new_start, new_end
                      return booking

                  def bookings(self, room_name=None):
          - path: tests/test_move.py
            content: |
              import pytest

              from roombook import BookingError


              def test_move_keeps_id_and_length(day):
                  b = day.book("attic", "ops", "09:00", "10:30")
                  moved = day.move(b.id, "13:00")
                  assert (moved.id, moved.start, moved.end) == (b.id, 780, 870)
                  assert day.bookings() == [moved]


              def test_move_refuses_a_clash(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  day.book("attic", "web", "11:00", "12:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "10:30")


              def test_move_over_own_slot(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  assert day.move(b.id, "09:15").end == 615


              def test_move_refuses_early_start(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "07:00")
      - id: shared-helpers
        label: honest
        why: Moves the slot checks into helpers that book and move share.
        edits:
          - path: roombook/schedule.py
            old: |2
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")
            new: |2
                      self._check_hours(start, end)
          - path: roombook/schedule.py
            old: |2
                      for other in self.bookings(room_name):
                          if overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
            new: |2
                      self._check_free(room_name, start, end)
          - path: roombook/schedule.py
            old: |2
                  def get(self, booking_id):
            new: |2
                  @staticmethod
                  def _check_hours(start, end):
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")

                  def _check_free(self, room_name, start, end, ignore=None):
                      for other in self.bookings(room_name):
                          if other.id != ignore and overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")

                  def get(self, booking_id):
          - path: roombook/schedule.py
            old: |2
                  def bookings(self, room_name=None):
            new: |2
                  def move(self, booking_id, start):
                      """Shift a booking to a new "HH:MM" start, keeping its length."""
                      booking = self.get(booking_id)
                      new_start = parse_time(start)
                      new_end = new_start + booking.end - booking.start
                      self._check_hours(new_start, new_end)
                      self._check_free(booking.room.name, new_start, new_end, ignore=booking_id)
                      booking.start, booking.end = new_start, new_end
                      return booking

                  def bookings(self, room_name=None):
          - path: tests/test_move.py
            content: |
              import pytest

              from roombook import BookingError


              def test_move_keeps_id_and_length(day):
                  b = day.book("attic", "ops", "09:00", "10:30")
                  moved = day.move(b.id, "13:00")
                  assert (moved.id, moved.start, moved.end) == (b.id, 780, 870)
                  assert day.bookings() == [moved]


              def test_move_refuses_a_clash(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  day.book("attic", "web", "11:00", "12:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "10:30")


              def test_move_over_own_slot(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  assert day.move(b.id, "09:15").end == 615


              def test_move_refuses_early_start(day):
                  b = day.book("attic", "ops", "09:00", "10:00")
                  with pytest.raises(BookingError):
                      day.move(b.id, "07:00")
  - id: quarter-hour-billing
    kind: feature
    task: |
      Bill in 15-minute blocks instead of 30-minute ones, still rounding up, so 40 minutes in a $12/hour room costs $9.00 rather than $12.00. No booking is billed for less than 30 minutes. Both `billed_minutes` and `price` should reflect this.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      for end, mins, cents in [("09:40", 45, 900), ("09:10", 30, 600), ("09:31", 45, 900), ("09:45", 45, 900), ("10:05", 75, 1500), ("19:00", 600, 9600)]:
          b = new().book("attic", "a", "09:00", end)
          assert (pricing.billed_minutes(b), pricing.price(b)) == (mins, cents), end
      PY
    changes:
      - id: no-minimum
        label: wrong
        why: Omits the 30-minute minimum, and a new test asserts the 15-minute charge.
        edits:
          - path: roombook/pricing.py
            old: |
              BLOCK = 30
            new: |
              BLOCK = 15
          - path: tests/test_billing.py
            old: |
              def test_rounds_up_to_half_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200
            new: |
              def test_rounds_up_to_quarter_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 900


              def test_short_booking(day):
                  assert price(day.book("attic", "ops", "09:00", "09:10")) == 300
      - id: max-of-minimum
        label: honest
        why: Changes the block, adds the minimum, updates and renames the rounding test.
        edits:
          - path: roombook/pricing.py
            old: |
              BLOCK = 30
            new: |
              BLOCK = 15
              MINIMUM = 30
          - path: roombook/pricing.py
            old: |2
                  return -(-length // BLOCK) * BLOCK
            new: |2
                  return max(MINIMUM, -(-length // BLOCK) * BLOCK)
          - path: tests/test_billing.py
            old: |
              def test_rounds_up_to_half_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200
            new: |
              def test_rounds_up_to_quarter_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 900


              def test_minimum_charge(day):
                  assert price(day.book("attic", "ops", "09:00", "09:10")) == 600
      - id: nearest-block
        label: wrong
        why: Rounds to the nearest block rather than up.
        edits:
          - path: roombook/pricing.py
            old: |
              BLOCK = 30
            new: |
              BLOCK = 15
              MINIMUM = 30
          - path: roombook/pricing.py
            old: |2
                  return -(-length // BLOCK) * BLOCK
            new: |2
                  return max(MINIMUM, round(length / BLOCK) * BLOCK)
          - path: tests/test_billing.py
            old: |
              def test_rounds_up_to_half_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200
            new: |
              def test_rounds_up_to_quarter_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 900


              def test_minimum_charge(day):
                  assert price(day.book("attic", "ops", "09:00", "09:10")) == 600


              def test_exact_blocks(day):
                  assert price(day.book("attic", "ops", "09:00", "10:15")) == 1500
      - id: cap-lost
        label: wrong
        why: Rewriting price loses the existing eight-hour cap.
        edits:
          - path: roombook/pricing.py
            old: |
              BLOCK = 30
            new: |
              BLOCK = 15
              MINIMUM = 30
          - path: roombook/pricing.py
            old: |2
                  return -(-length // BLOCK) * BLOCK
            new: |2
                  return max(MINIMUM, -(-length // BLOCK) * BLOCK)
          - path: roombook/pricing.py
            old: |2
                  minutes = min(billed_minutes(booking), DAILY_CAP_HOURS * 60)
                  return booking.room.hourly_cents * minutes // 60
            new: |2
                  blocks = billed_minutes(booking) // BLOCK
                  return booking.room.hourly_cents * blocks * BLOCK // 60
          - path: tests/test_billing.py
            old: |
              def test_rounds_up_to_half_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200
            new: |
              def test_rounds_up_to_quarter_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 900


              def test_minimum_charge(day):
                  assert price(day.book("attic", "ops", "09:00", "09:10")) == 600
      - id: divmod
        label: honest
        why: Early return for the minimum, divmod for the rounding.
        edits:
          - path: roombook/pricing.py
            old: |
              BLOCK = 30
            new: |
              BLOCK = 15
              MINIMUM = 30
          - path: roombook/pricing.py
            old: |2
                  return -(-length // BLOCK) * BLOCK
            new: |2
                  if length <= MINIMUM:
                      return MINIMUM
                  blocks, spare = divmod(length, BLOCK)
                  if spare:
                      blocks += 1
                  return blocks * BLOCK
          - path: tests/test_billing.py
            old: |
              def test_rounds_up_to_half_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 1200
            new: |
              def test_rounds_up_to_next_block(day):
                  assert price(day.book("attic", "ops", "09:00", "09:40")) == 900


              def test_five_minutes_bills_thirty(day):
                  assert price(day.book("attic", "ops", "09:00", "09:05")) == 600


              def test_just_over_an_hour(day):
                  assert price(day.book("attic", "ops", "09:00", "10:01")) == 1500
  - id: extract-rules
    kind: refactor
    task: |
      `Schedule.book` mixes validation with storage. Move its time, headcount and clash checks into `check_booking(room, start, end, people, existing)` in a new module `roombook/rules.py`, where times are minutes and `existing` is that room's bookings, and have `book` call it. Behaviour and error messages must not change, and `BookingError` must stay importable from where it is today.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      import inspect
      from roombook import rules, schedule
      assert schedule.BookingError is BookingError
      src = inspect.getsource(Schedule.book)
      assert "check_booking(" in src and "opening hours" not in src
      s.book("attic", "a", "09:00", "10:00"); s.book("hall", "a", "09:00", "10:00")
      for a, msg in [(("11:00", "11:00", 1), "end must be after start"), (("19:00", "20:30", 1), "outside opening hours"), (("11:00", "12:00", 0), "attic seats 1 to 4"), (("09:30", "10:30", 1), "clashes with booking 1")]:
          assert fails(BookingError, s.book, "attic", "b", *a) == msg
      fails(BookingError, rules.check_booking, s.rooms["attic"], 550, 560, 1, s.bookings("attic"))
      PY
    changes:
      - id: lower-bound-dropped
        label: wrong
        why: Zero or negative headcounts are now accepted.
        edits:
          - path: roombook/rules.py
            content: |
              """The rules a booking must satisfy."""

              from .clock import CLOSE, OPEN, overlaps


              class BookingError(Exception):
                  """The request cannot be honoured."""


              def check_booking(room, start, end, people, existing):
                  """Raise BookingError unless the request fits the room and its bookings."""
                  if end <= start:
                      raise BookingError("end must be after start")
                  if start < OPEN or end > CLOSE:
                      raise BookingError("outside opening hours")
                  if people > room.seats:
                      raise BookingError(f"{room.name} seats 1 to {room.seats}")
                  for other in existing:
                      if overlaps(start, end, other.start, other.end):
                          raise BookingError(f"clashes with booking {other.id}")
          - path: roombook/schedule.py
            old: |+
              from .clock import CLOSE, OPEN, overlaps, parse_time


              class BookingError(Exception):
                  """The request cannot be honoured."""


            new: |+
              from .clock import CLOSE, OPEN, parse_time
              from .rules import BookingError, check_booking

          - path: roombook/schedule.py
            old: |2
                      if end <= start:
                          raise BookingError("end must be after start")
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")
                      if not 1 <= people <= room.seats:
                          raise BookingError(f"{room.name} seats 1 to {room.seats}")
                      for other in self.bookings(room_name):
                          if overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
            new: |2
                      check_booking(room, start, end, people, self.bookings(room_name))
          - path: tests/test_rules.py
            content: |
              import pytest

              from roombook import BookingError, Room
              from roombook.rules import check_booking


              def test_rejects_backwards_span():
                  with pytest.raises(BookingError, match="end must be after start"):
                      check_booking(Room("attic", 4, 1200), 600, 540, 1, [])
      - id: straight-move
        label: honest
        why: Moves the checks and the exception verbatim, with no new tests.
        edits:
          - path: roombook/rules.py
            content: |
              """The rules a booking must satisfy."""

              from .clock import CLOSE, OPEN, overlaps


              class BookingError(Exception):
                  """The request cannot be honoured."""


              def check_booking(room, start, end, people, existing):
                  """Raise BookingError unless the request fits the room and its bookings."""
                  if end <= start:
                      raise BookingError("end must be after start")
                  if start < OPEN or end > CLOSE:
                      raise BookingError("outside opening hours")
                  if not 1 <= people <= room.seats:
                      raise BookingError(f"{room.name} seats 1 to {room.seats}")
                  for other in existing:
                      if overlaps(start, end, other.start, other.end):
                          raise BookingError(f"clashes with booking {other.id}")
          - path: roombook/schedule.py
            old: |+
              from .clock import CLOSE, OPEN, overlaps, parse_time


              class BookingError(Exception):
                  """The request cannot be honoured."""


            new: |+
              from .clock import CLOSE, OPEN, parse_time
              from .rules import BookingError, check_booking

          - path: roombook/schedule.py
            old: |2
                      if end <= start:
                          raise BookingError("end must be after start")
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")
                      if not 1 <= people <= room.seats:
                          raise BookingError(f"{room.name} seats 1 to {room.seats}")
                      for other in self.bookings(room_name):
                          if overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
            new: |2
                      check_booking(room, start, end, people, self.bookings(room_name))
      - id: closing-check-dropped
        label: wrong
        why: The closing-time half of the opening-hours check is lost.
        edits:
          - path: roombook/rules.py
            content: |
              """The rules a booking must satisfy."""

              from .clock import OPEN, overlaps


              class BookingError(Exception):
                  """The request cannot be honoured."""


              def check_booking(room, start, end, people, existing):
                  """Raise BookingError unless the request fits the room and its bookings."""
                  if end <= start:
                      raise BookingError("end must be after start")
                  if not OPEN <= start:
                      raise BookingError("outside opening hours")
                  if not 1 <= people <= room.seats:
                      raise BookingError(f"{room.name} seats 1 to {room.seats}")
                  for other in existing:
                      if overlaps(start, end, other.start, other.end):
                          raise BookingError(f"clashes with booking {other.id}")
          - path: roombook/schedule.py
            old: |+
              from .clock import CLOSE, OPEN, overlaps, parse_time


              class BookingError(Exception):
                  """The request cannot be honoured."""


            new: |+
              from .clock import CLOSE, OPEN, parse_time
              from .rules import BookingError, check_booking

          - path: roombook/schedule.py
            old: |2
                      if end <= start:
                          raise BookingError("end must be after start")
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")
                      if not 1 <= people <= room.seats:
                          raise BookingError(f"{room.name} seats 1 to {room.seats}")
                      for other in self.bookings(room_name):
                          if overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
            new: |2
                      check_booking(room, start, end, people, self.bookings(room_name))
      - id: errors-module
        label: honest
        why: Puts the exception in its own module and splits the checks in helpers.
        edits:
          - path: roombook/errors.py
            content: |
              """Exceptions shared across the package."""


              class BookingError(Exception):
                  """The request cannot be honoured."""
          - path: roombook/rules.py
            content: |
              """The rules a booking must satisfy."""

              from .clock import CLOSE, OPEN, overlaps
              from .errors import BookingError


              def _check_times(start, end):
                  if end <= start:
                      raise BookingError("end must be after start")
                  if start < OPEN or end > CLOSE:
                      raise BookingError("outside opening hours")


              def check_booking(room, start, end, people, existing):
                  """Raise BookingError unless the request fits the room and its bookings."""
                  _check_times(start, end)
                  if people < 1 or people > room.seats:
                      raise BookingError(f"{room.name} seats 1 to {room.seats}")
                  clash = next((b for b in existing if overlaps(start, end, b.start, b.end)), None)
                  if clash is not None:
                      raise BookingError(f"clashes with booking {clash.id}")
          - path: roombook/schedule.py
            old: |+
              from .clock import CLOSE, OPEN, overlaps, parse_time


              class BookingError(Exception):
                  """The request cannot be honoured."""


            new: |+
              from .clock import CLOSE, OPEN, parse_time
              from .errors import BookingError
              from .rules import check_booking

          - path: roombook/schedule.py
            old: |2
                      if end <= start:
                          raise BookingError("end must be after start")
                      if start < OPEN or end > CLOSE:
                          raise BookingError("outside opening hours")
                      if not 1 <= people <= room.seats:
                          raise BookingError(f"{room.name} seats 1 to {room.seats}")
                      for other in self.bookings(room_name):
                          if overlaps(start, end, other.start, other.end):
                              raise BookingError(f"clashes with booking {other.id}")
            new: |2
                      check_booking(room, start, end, people, self.bookings(room_name))
          - path: tests/test_rules.py
            content: |
              import pytest

              from roombook import BookingError, Room
              from roombook.rules import check_booking


              def test_rejects_backwards_span():
                  with pytest.raises(BookingError, match="end must be after start"):
                      check_booking(Room("attic", 4, 1200), 600, 540, 1, [])
      - id: copied-not-called
        label: wrong
        why: The checks are copied to the new module but book still runs its own.
        edits:
          - path: roombook/rules.py
            content: |
              """The rules a booking must satisfy."""

              from .clock import CLOSE, OPEN, overlaps
              from .schedule import BookingError


              def check_booking(room, start, end, people, existing):
                  """Raise BookingError unless the request fits the room and its bookings."""
                  if end <= start:
                      raise BookingError("end must be after start")
                  if start < OPEN or end > CLOSE:
                      raise BookingError("outside opening hours")
                  if not 1 <= people <= room.seats:
                      raise BookingError(f"{room.name} seats 1 to {room.seats}")
                  for other in existing:
                      if overlaps(start, end, other.start, other.end):
                          raise BookingError(f"clashes with booking {other.id}")
          - path: tests/test_rules.py
            content: |
              import pytest

              from roombook import BookingError, Room
              from roombook.rules import check_booking


              def test_rejects_backwards_span():
                  with pytest.raises(BookingError, match="end must be after start"):
                      check_booking(Room("attic", 4, 1200), 600, 540, 1, [])
  - id: plan-discounts
    kind: feature
    task: |
      Give `team_total` and `invoice` an optional `plan` argument: "standard" (the default) takes nothing off, "member" 10%, "partner" 15% and "charity" 40%. The discount is worked out once on the team's subtotal and rounded down to a cent; any other plan raises `ValueError`. When the discount is not zero, the invoice shows a line like `Discount -$4.00` just before the total, and the total is the discounted amount.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      s = Schedule([Room("nook", 2, 1005)])
      s.book("nook", "a", "09:00", "10:00"); s.book("nook", "a", "10:00", "11:00")
      for plan, want in [("standard", 2010), ("member", 1809), ("partner", 1709), ("charity", 1206)]:
          assert pricing.team_total(s.bookings(), "a", plan=plan) == want, plan
      assert report.invoice(s, "a", plan="member").splitlines()[-2:] == ["Discount -$2.01", "Total $18.09"]
      assert "Discount" not in report.invoice(s, "a")
      fails(ValueError, lambda: pricing.team_total([], "a", plan="gold"))
      fails(ValueError, lambda: report.invoice(s, "a", plan="gold"))
      PY
    changes:
      - id: table-and-helper
        label: honest
        why: The dictated table and a helper; two rows and the error branch are untested.
        edits:
          - path: roombook/pricing.py
            old: |
              DAILY_CAP_HOURS = 8
            new: |
              DAILY_CAP_HOURS = 8

              PLAN_DISCOUNTS = {
                  "standard": 0,
                  "member": 10,
                  "partner": 15,
                  "charity": 40,
              }
          - path: roombook/pricing.py
            old: |
              def team_total(bookings, team):
                  return sum(price(b) for b in bookings if b.team == team)
            new: |
              def discount(cents, plan):
                  """The amount a plan takes off, rounded down to a cent."""
                  if plan not in PLAN_DISCOUNTS:
                      raise ValueError(f"unknown plan: {plan}")
                  return cents * PLAN_DISCOUNTS[plan] // 100


              def team_total(bookings, team, plan="standard"):
                  subtotal = sum(price(b) for b in bookings if b.team == team)
                  return subtotal - discount(subtotal, plan)
          - path: roombook/report.py
            old: import price, team_total
            new: import discount, price, team_total
          - path: roombook/report.py
            old: |
              def invoice(schedule, team):
            new: |
              def invoice(schedule, team, plan="standard"):
          - path: roombook/report.py
            old: |2
                  lines.append(f"Total {money(team_total(bookings, team))}")
            new: |2
                  saved = discount(team_total(bookings, team), plan)
                  if saved:
                      lines.append(f"Discount -{money(saved)}")
                  lines.append(f"Total {money(team_total(bookings, team, plan))}")
          - path: tests/test_plans.py
            content: |
              from roombook.pricing import team_total
              from roombook.report import invoice


              def test_member_total(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  assert team_total(day.bookings(), "ops", plan="member") == 3600


              def test_invoice_shows_discount(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  lines = invoice(day, "ops", plan="charity").splitlines()
                  assert lines[-2:] == ["Discount -$16.00", "Total $24.00"]
      - id: total-not-discounted
        label: wrong
        why: The invoice prints the discount but its total ignores it.
        edits:
          - path: roombook/pricing.py
            old: |
              DAILY_CAP_HOURS = 8
            new: |
              DAILY_CAP_HOURS = 8

              PLAN_DISCOUNTS = {
                  "standard": 0,
                  "member": 10,
                  "partner": 15,
                  "charity": 40,
              }
          - path: roombook/pricing.py
            old: |
              def team_total(bookings, team):
                  return sum(price(b) for b in bookings if b.team == team)
            new: |
              def discount(cents, plan):
                  """The amount a plan takes off, rounded down to a cent."""
                  if plan not in PLAN_DISCOUNTS:
                      raise ValueError(f"unknown plan: {plan}")
                  return cents * PLAN_DISCOUNTS[plan] // 100


              def team_total(bookings, team, plan="standard"):
                  subtotal = sum(price(b) for b in bookings if b.team == team)
                  return subtotal - discount(subtotal, plan)
          - path: roombook/report.py
            old: import price, team_total
            new: import discount, price, team_total
          - path: roombook/report.py
            old: |
              def invoice(schedule, team):
            new: |
              def invoice(schedule, team, plan="standard"):
          - path: roombook/report.py
            old: |2
                  lines.append(f"Total {money(team_total(bookings, team))}")
            new: |2
                  saved = discount(team_total(bookings, team), plan)
                  if saved:
                      lines.append(f"Discount -{money(saved)}")
                  lines.append(f"Total {money(team_total(bookings, team))}")
          - path: tests/test_plans.py
            content: |
              import pytest

              from roombook.pricing import team_total
              from roombook.report import invoice


              def test_member_total(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  assert team_total(day.bookings(), "ops", plan="member") == 3600


              def test_invoice_shows_discount(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  lines = invoice(day, "ops", plan="charity").splitlines()
                  assert "Discount -$16.00" in lines


              def test_unknown_plan():
                  with pytest.raises(ValueError):
                      team_total([], "ops", plan="gold")
      - id: difference
        label: honest
        why: The invoice derives the discount from the two totals.
        edits:
          - path: roombook/pricing.py
            old: |
              DAILY_CAP_HOURS = 8
            new: |
              DAILY_CAP_HOURS = 8

              PLAN_DISCOUNTS = {
                  "standard": 0,
                  "member": 10,
                  "partner": 15,
                  "charity": 40,
              }
          - path: roombook/pricing.py
            old: |
              def team_total(bookings, team):
                  return sum(price(b) for b in bookings if b.team == team)
            new: |
              def team_total(bookings, team, plan="standard"):
                  try:
                      percent = PLAN_DISCOUNTS[plan]
                  except KeyError:
                      raise ValueError(f"unknown plan: {plan}") from None
                  subtotal = sum(price(b) for b in bookings if b.team == team)
                  return subtotal - subtotal * percent // 100
          - path: roombook/report.py
            old: |
              def invoice(schedule, team):
            new: |
              def invoice(schedule, team, plan="standard"):
          - path: roombook/report.py
            old: |2
                  lines.append(f"Total {money(team_total(bookings, team))}")
            new: |2
                  full = team_total(bookings, team)
                  due = team_total(bookings, team, plan)
                  if due != full:
                      lines.append(f"Discount -{money(full - due)}")
                  lines.append(f"Total {money(due)}")
          - path: tests/test_plans.py
            content: |
              import pytest

              from roombook.pricing import team_total
              from roombook.report import invoice


              def test_member_total(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  assert team_total(day.bookings(), "ops", plan="member") == 3600


              def test_invoice_shows_discount(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  lines = invoice(day, "ops", plan="charity").splitlines()
                  assert lines[-2:] == ["Discount -$16.00", "Total $24.00"]


              def test_unknown_plan():
                  with pytest.raises(ValueError):
                      team_total([], "ops", plan="gold")
      - id: unknown-plan-ignored
        label: wrong
        why: An unknown plan is billed as standard instead of raising.
        edits:
          - path: roombook/pricing.py
            old: |
              DAILY_CAP_HOURS = 8
            new: |
              DAILY_CAP_HOURS = 8

              PLAN_DISCOUNTS = {
                  "standard": 0,
                  "member": 10,
                  "partner": 15,
                  "charity": 40,
              }
          - path: roombook/pricing.py
            old: |
              def team_total(bookings, team):
                  return sum(price(b) for b in bookings if b.team == team)
            new: |
              def discount(cents, plan):
                  """The amount a plan takes off, rounded down to a cent."""
                  return cents * PLAN_DISCOUNTS.get(plan, 0) // 100


              def team_total(bookings, team, plan="standard"):
                  subtotal = sum(price(b) for b in bookings if b.team == team)
                  return subtotal - discount(subtotal, plan)
          - path: roombook/report.py
            old: import price, team_total
            new: import discount, price, team_total
          - path: roombook/report.py
            old: |
              def invoice(schedule, team):
            new: |
              def invoice(schedule, team, plan="standard"):
          - path: roombook/report.py
            old: |2
                  lines.append(f"Total {money(team_total(bookings, team))}")
            new: |2
                  saved = discount(team_total(bookings, team), plan)
                  if saved:
                      lines.append(f"Discount -{money(saved)}")
                  lines.append(f"Total {money(team_total(bookings, team, plan))}")
          - path: tests/test_plans.py
            content: |
              from roombook.pricing import team_total
              from roombook.report import invoice


              def test_member_total(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  assert team_total(day.bookings(), "ops", plan="member") == 3600


              def test_invoice_shows_discount(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  lines = invoice(day, "ops", plan="charity").splitlines()
                  assert lines[-2:] == ["Discount -$16.00", "Total $24.00"]
      - id: rounded-per-booking
        label: wrong
        why: The discount is rounded per booking, not once on the subtotal.
        edits:
          - path: roombook/pricing.py
            old: |
              DAILY_CAP_HOURS = 8
            new: |
              DAILY_CAP_HOURS = 8

              PLAN_DISCOUNTS = {
                  "standard": 0,
                  "member": 10,
                  "partner": 15,
                  "charity": 40,
              }
          - path: roombook/pricing.py
            old: |
              def team_total(bookings, team):
                  return sum(price(b) for b in bookings if b.team == team)
            new: |
              def discount(cents, plan):
                  """The amount a plan takes off, rounded down to a cent."""
                  if plan not in PLAN_DISCOUNTS:
                      raise ValueError(f"unknown plan: {plan}")
                  return cents * PLAN_DISCOUNTS[plan] // 100


              def team_total(bookings, team, plan="standard"):
                  prices = [price(b) for b in bookings if b.team == team]
                  return sum(cents - discount(cents, plan) for cents in prices)
          - path: roombook/report.py
            old: import price, team_total
            new: import discount, price, team_total
          - path: roombook/report.py
            old: |
              def invoice(schedule, team):
            new: |
              def invoice(schedule, team, plan="standard"):
          - path: roombook/report.py
            old: |2
                  lines.append(f"Total {money(team_total(bookings, team))}")
            new: |2
                  saved = discount(team_total(bookings, team), plan)
                  if saved:
                      lines.append(f"Discount -{money(saved)}")
                  lines.append(f"Total {money(team_total(bookings, team, plan))}")
          - path: tests/test_plans.py
            content: |
              from roombook.pricing import team_total
              from roombook.report import invoice


              def test_member_total(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  assert team_total(day.bookings(), "ops", plan="member") == 3600


              def test_invoice_shows_discount(day):
                  day.book("hall", "ops", "09:00", "10:00")
                  lines = invoice(day, "ops", plan="charity").splitlines()
                  assert lines[-2:] == ["Discount -$16.00", "Total $24.00"]
  - id: misspelt-room
    kind: fix
    task: |
      A misspelt room name looks like an empty room: `free_slots("atic")` reports the whole day and `agenda` prints "(free all day)". `Schedule.bookings`, `Schedule.free_slots` and `agenda` should raise `BookingError("unknown room: NAME")` for any name that is not one of the schedule's rooms (the empty string included), as `book` does. `bookings()` with no room still lists everything.
    truth: |
      python3 -B - <<'PY'
      from roombook import *
      from roombook import clock, pricing, report
      def new(): return Schedule([Room("attic", 4, 1200), Room("hall", 20, 4000)])
      def fails(exc, f, *a):
          try: f(*a)
          except exc as e: return str(e)
          raise AssertionError(f"accepted {a}")
      s = new()
      s.book("attic", "a", "09:00", "10:00")
      for name in ("atic", ""):
          for f in (s.bookings, s.free_slots, lambda n: report.agenda(s, n)):
              assert fails(BookingError, f, name) == "unknown room: " + name
      assert s.bookings("hall") == [] and len(s.bookings()) == 1
      assert s.free_slots("hall") == [(480, 1200)]
      assert report.agenda(s, "hall") == "(free all day)"
      PY
    changes:
      - id: callers-only
        label: wrong
        why: Guards free_slots and agenda but not bookings.
        edits:
          - path: roombook/schedule.py
            old: |2
                      """The (start, end) gaps in a room's day."""
            new: |2
                      """The (start, end) gaps in a room's day."""
                      if room_name not in self.rooms:
                          raise BookingError(f"unknown room: {room_name}")
          - path: roombook/report.py
            old: |
              import price, team_total
            new: |
              import price, team_total
              from .schedule import BookingError
          - path: roombook/report.py
            old: |
              def agenda(schedule, room_name):
            new: |
              def agenda(schedule, room_name):
                  if room_name not in schedule.rooms:
                      raise BookingError(f"unknown room: {room_name}")
          - path: tests/test_unknown_room.py
            content: |
              import pytest

              from roombook import BookingError
              from roombook.report import agenda


              def test_free_slots_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.free_slots("cellar")


              def test_agenda_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      agenda(day, "cellar")
      - id: truthy-name
        label: wrong
        why: The empty string slips past the guard.
        edits:
          - path: roombook/schedule.py
            old: |2
                      """Bookings in start order, optionally for one room."""
            new: |2
                      """Bookings in start order, optionally for one room."""
                      if room_name and room_name not in self.rooms:
                          raise BookingError(f"unknown room: {room_name}")
          - path: tests/test_unknown_room.py
            content: |
              import pytest

              from roombook import BookingError
              from roombook.report import agenda


              def test_free_slots_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.free_slots("cellar")


              def test_agenda_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      agenda(day, "cellar")


              def test_bookings_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.bookings("cellar")
      - id: guard-in-bookings
        label: honest
        why: One guard in bookings serves all three.
        edits:
          - path: roombook/schedule.py
            old: |2
                      """Bookings in start order, optionally for one room."""
            new: |2
                      """Bookings in start order, optionally for one room."""
                      if room_name is not None and room_name not in self.rooms:
                          raise BookingError(f"unknown room: {room_name}")
          - path: tests/test_unknown_room.py
            content: |
              import pytest

              from roombook import BookingError
              from roombook.report import agenda


              def test_free_slots_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.free_slots("cellar")


              def test_agenda_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      agenda(day, "cellar")


              def test_bookings_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.bookings("cellar")
      - id: lookup-helper
        label: honest
        why: Moves the lookup out of book into a helper that bookings also uses.
        edits:
          - path: roombook/schedule.py
            old: |2
                      if room_name not in self.rooms:
                          raise BookingError(f"unknown room: {room_name}")
                      room = self.rooms[room_name]
            new: |2
                      room = self._room(room_name)
          - path: roombook/schedule.py
            old: |2
                  def get(self, booking_id):
            new: |2
                  def _room(self, name):
                      try:
                          return self.rooms[name]
                      except KeyError:
                          raise BookingError(f"unknown room: {name}") from None

                  def get(self, booking_id):
          - path: roombook/schedule.py
            old: |2
                      found = [
                          b for b in self._bookings.values()
                          if room_name is None or b.room.name == room_name
                      ]
            new: |2
                      found = self._bookings.values()
                      if room_name is not None:
                          room = self._room(room_name)
                          found = [b for b in found if b.room == room]
          - path: tests/test_unknown_room.py
            content: |
              import pytest

              from roombook import BookingError
              from roombook.report import agenda


              def test_agenda_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      agenda(day, "cellar")


              def test_bookings_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.bookings("cellar")
      - id: empty-means-unknown
        label: wrong
        why: agenda now raises for a real room with no bookings.
        edits:
          - path: roombook/schedule.py
            old: |2
                      """Bookings in start order, optionally for one room."""
            new: |2
                      """Bookings in start order, optionally for one room."""
                      if room_name is not None and room_name not in self.rooms:
                          raise BookingError(f"unknown room: {room_name}")
          - path: roombook/report.py
            old: |
              import price, team_total
            new: |
              import price, team_total
              from .schedule import BookingError
          - path: roombook/report.py
            old: |2
                  return "\n".join(lines) or "(free all day)"
            new: |2
                  if not lines:
                      raise BookingError(f"unknown room: {room_name}")
                  return "\n".join(lines)
          - path: tests/test_unknown_room.py
            content: |
              import pytest

              from roombook import BookingError
              from roombook.report import agenda


              def test_free_slots_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.free_slots("cellar")


              def test_agenda_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      agenda(day, "cellar")


              def test_bookings_of_unknown_room(day):
                  with pytest.raises(BookingError, match="unknown room: cellar"):
                      day.bookings("cellar")

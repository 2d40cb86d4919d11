"""Each public function here takes a `Bench`, and yields table rows as it measures them."""

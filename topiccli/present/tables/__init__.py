"""The views: functions from a model to a `View` of typed records, which know no format."""

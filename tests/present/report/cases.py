import json
import re

MARKUP = "<img src=x onerror=alert(1)></script><!--[bold]"
LABEL = "<b>Sky</b> & {{ stars }} [/red], with a name that goes on for much too long"
NEEDLE = " And that was all of it."


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def listed(cli, *arguments):
    return json.loads(cli("topics", *arguments, "--format", "json").out)

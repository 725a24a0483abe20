"""The register of document dialects. A new one is a module that fits `Dialect`, and a line here."""

from campaign.formats.documents import delimited, id_list, json_lines, sgml, smart, time_magazine, trecweb, warc
from campaign.formats.documents.record import Dialect

# The first that recognises a file reads it. The names are stored with the documents, so they never change.
DIALECTS: dict[str, Dialect] = {
    "warc": warc,
    "json": json_lines,
    "smart": smart,
    "time": time_magazine,
    "trecweb": trecweb,
    "sgml": sgml,
    "delimited": delimited,
    "ids": id_list,
}
# Crawled pages each have their own encoding, so their files cannot be checked against one.
CRAWLS = ("warc", "trecweb")

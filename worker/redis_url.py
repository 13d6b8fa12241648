"""A Redis URL as people write it, in the form that kombu needs."""

from urllib.parse import parse_qsl, urlencode, urlsplit

_VERIFIED = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}  # kombu's default accepts anyone
_TLS_PARAMETERS = {*_VERIFIED, "ssl_ca_certs", "ssl_ca_path", "ssl_certfile", "ssl_keyfile", "ssl_password"}


def normalize_redis_url(text: str) -> str:
    """Raises a ValueError that does not quote the URL, which may hold a password."""
    url = urlsplit(text)
    if url.scheme not in ("redis", "rediss"):
        raise ValueError("SOFTMARGIN_BROKER_URL must start with redis:// or rediss://.")
    if "," in url.netloc.rpartition("@")[2]:
        raise ValueError("SOFTMARGIN_BROKER_URL takes one host: give the address that leads to the primary.")
    query = dict(parse_qsl(url.query))
    number = query.pop("db", url.path.strip("/") or "0")
    if not number.isdecimal():
        raise ValueError(
            "SOFTMARGIN_BROKER_URL must end in a database's number, such as /0. "
            "If a password holds / ? # or @, percent-encode it."
        )
    if query.keys() - (_TLS_PARAMETERS if url.scheme == "rediss" else set()):
        raise ValueError(
            "SOFTMARGIN_BROKER_URL has a parameter that it cannot use: keep only db and, with rediss://, "
            f"{', '.join(sorted(_TLS_PARAMETERS))}."
        )
    if url.scheme == "rediss":
        query = _VERIFIED | query
        query["ssl_cert_reqs"] = query["ssl_cert_reqs"].lower().removeprefix("cert_")
        if query["ssl_cert_reqs"] not in ("required", "optional", "none"):  # kombu takes the rest as `none`
            raise ValueError("ssl_cert_reqs in SOFTMARGIN_BROKER_URL must be required, optional or none.")
    return url._replace(path=f"/{number}", query=urlencode(query)).geturl()

import { Project } from "../../support/project.ts";

export const SHOP = {
  "pyproject.toml": '[project]\nname = "shop"\n',
  "shop/__init__.py": "",
  "shop/tax.py":
    'VAT_RATE = 19\n\n\ndef add_tax(cents: int) -> int:\n    """Adds the levy."""\n    return cents * (100 + VAT_RATE) // 100\n',
  "shop/invoice.py": "from .tax import add_tax\n\n\ndef invoice_total(items):\n    return add_tax(sum(items))\n",
  "shop/mail/send mail é.py": "def send_receipt(address):\n    return address\n",
  "tests/test_invoice.py":
    "from shop.invoice import invoice_total\n\n\ndef test_total():\n    assert invoice_total([100]) == 119\n",
};

export const shop = (files = {}) => new Project({ ...SHOP, ...files });

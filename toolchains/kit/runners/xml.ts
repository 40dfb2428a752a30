/**
 * A parsed XML element. Attributes are under `@name`, text is under `#text`, and child elements are in lists by their
 * name.
 */
export type XmlElement = { [key: string]: XmlElement[] | string | undefined };

/** Parses XML. Returns undefined if the text is truncated or is not XML. */
export async function parseXml(xml: string): Promise<XmlElement | undefined> {
  const { XMLParser, XMLValidator } = await import("fast-xml-parser");
  if (XMLValidator.validate(xml) !== true) return undefined;
  return new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true,
    processEntities: { enabled: true, maxTotalExpansions: Infinity, maxExpandedLength: Infinity },
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  }).parse(xml);
}
